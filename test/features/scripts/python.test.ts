import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isSatisfied } from '../../../src/features/scripts/python/installed.ts';
import { mirrorVariables } from '../../../src/features/scripts/python/mirror.ts';
import { requirement } from '../../../src/features/scripts/python/python-env.ts';
import { scratchFolder } from '../../support/util.ts';

test.each(['pandas', 'python-docx', 'ruamel.yaml', 'a[b,c]>=1.2,<2', 'x==1.*', 'zip'])('%s is a package', (name) => {
  expect(requirement(name)).toBe(name);
});

test.each([
  ...['', '-r', '--index-url=x', '.', './a', '/a', '~', 'a b', 'a\n-e', 'a;b', '$(a)', "a'b"],
  ...['a.whl', 'a.tar.gz', 'a.ZIP[x]', 'a @ file:///a', 'git+https://example.invalid/a', 'pаndas'],
])('%j is not', (name) => {
  expect(() => requirement(name)).toThrow('is not a package');
});

test('a package counts as installed only where that is certain', () => {
  const installed = { versions: new Map([['python-docx', '1.10.0']]) };
  const satisfied = (requirements) => requirements.filter((each) => isSatisfied(each, installed));
  const met = ['Python_Docx', 'python-docx>=1.9', 'python-docx>=1.10'];
  expect(satisfied(met)).toEqual(met);
  expect(satisfied(['docx', 'python-docx>=1.11', 'python-docx[x]', 'python-docx<1', 'python-docx>=1,<1.2'])).toEqual(
    [],
  );
});

test("the config beats the variables, which beat uv's file, which beats pip's", () => {
  const home = scratchFolder();
  const write = (name, text) => {
    mkdirSync(join(home, '.config', name, '..'), { recursive: true });
    writeFileSync(join(home, '.config', name), text);
  };
  const index = (configured, env) => mirrorVariables(configured, env, home).UV_DEFAULT_INDEX;
  write('pip/pip.conf', '[global]\r\nindex_url =\r\n  https://file.invalid\r\n[list]\r\nindex-url = other\r\n');
  expect(index(undefined, {})).toBe('https://file.invalid');
  write('uv/uv.toml', '[[index]]\nurl = "https://uv.invalid"');
  expect(index(undefined, {})).toBeUndefined();
  expect(index(undefined, { PIP_INDEX_URL: 'variable' })).toBe('variable');
  expect(index('config', { PIP_INDEX_URL: 'variable' })).toBe('config');
});
