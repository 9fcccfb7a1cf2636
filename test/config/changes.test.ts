import { expect, test } from 'vitest';
import { securityChanges } from '../../src/config/changes.ts';
import { configSchema } from '../../src/config/schema.ts';
import { t } from '../../src/i18n/text.ts';

const changes = (before, after) => securityChanges(configSchema.parse(before), configSchema.parse(after));
const telegram = (settings) => ({ channels: { telegram: { token: 't', ...settings } } });

test('names who and what was added or removed', () => {
  expect(
    changes(
      { ...telegram({ allowFrom: [1, 2] }), approval: { deny: ['run_bash:git push'] } },
      { ...telegram({ allowFrom: [2], guests: [1] }), approval: { base: 'full-auto', allow: ['mcp__*'] } },
    ),
  ).toEqual([
    t('Owner in telegram removed: 1', '移除 telegram 所有者：1'),
    t('Guest in telegram added: 1', '新增 telegram 访客：1'),
    t('Base of custom mode: ask → full-auto', '自定义模式的基础模式：ask → full-auto'),
    t('Allow rule added: mcp__*', '新增允许规则：mcp__*'),
    t('Deny rule removed: run_bash:git push', '移除禁止规则：run_bash:git push'),
  ]);
});

test('covers a new channel and the default modes', () => {
  const next = { defaults: { mode: 'auto-edit' }, ...telegram({ allowFrom: [1], defaults: { mode: 'full-auto' } }) };
  expect(changes({}, next).map(({ en }) => en)).toEqual([
    'Owner in telegram added: 1',
    'Default mode in telegram: ask → full-auto',
    'Default mode: ask → auto-edit',
  ]);
});

test('is silent about order and about other settings', () => {
  expect(changes(telegram({ allowFrom: [1, 2] }), { ...telegram({ allowFrom: ['2', '1'] }), language: 'zh' })).toEqual(
    [],
  );
});

test("covers an agent's rights, and which agent answers in a channel", () => {
  const before = {
    agents: { helper: { tools: { allow: ['read_file'], deny: ['run_bash'] } } },
    ...telegram({ agent: 'helper' }),
  };
  expect(changes(before, { agents: { helper: { mode: 'full-auto' } }, ...telegram({}) }).map(({ en }) => en)).toEqual([
    'Agent in telegram: helper → —',
    'Mode of agent helper: — → full-auto',
    'Tool allowed to helper added: *',
    'Tool allowed to helper removed: read_file',
    'Tool denied to helper removed: run_bash',
  ]);
});
