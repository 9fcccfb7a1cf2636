import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { schemaText } from '../../scripts/config-schema.mjs';
import { configSchema } from '../../src/config/schema.ts';
import { API_KEY, BOT_TOKEN, loaded } from './support.ts';

function settingsIn(node) {
  const own = Object.entries(node.properties ?? node.additionalProperties?.properties ?? {});
  return [...own, ...own.flatMap(([, child]) => settingsIn(child))].filter(([key]) => key !== '$schema');
}

test('the JSON Schema is fresh (else run node scripts/config-schema.mjs)', () => {
  expect(JSON.parse(readFileSync('config/config.schema.json', 'utf8'))).toEqual(JSON.parse(schemaText(configSchema)));
});

test('every setting is described, and named in the docs', () => {
  const docs = readdirSync('docs', { recursive: true })
    .filter((page) => page.endsWith('.md'))
    .map((page) => readFileSync(`docs/${page}`, 'utf8'))
    .join('');
  for (const [key, { description }] of settingsIn(JSON.parse(schemaText(configSchema)))) {
    expect(description, key).toBeTruthy();
    expect(docs).toMatch(new RegExp(`[\`.]${key}[\`.]`));
  }
});

test('the example loads, also with its commented settings switched on', () => {
  const example = readFileSync('config/config.example.jsonc', 'utf8');
  const env = { TELEGRAM_BOT_TOKEN: BOT_TOKEN, ANTHROPIC_API_KEY: API_KEY };
  expect(loaded(example, { env }).approval.deny).toEqual(['run_bash:git push']);
  const robot = { FEISHU_ROBOT_URL: 'https://robot.test/hook/x', FEISHU_ROBOT_SECRET: 's' };
  expect(loaded(example.replaceAll('// "', '"'), { env: { ...env, ...robot } }).notify.targets.team.type).toBe(
    'feishu',
  );
});
