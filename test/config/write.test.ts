import { lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { expect, test, vi } from 'vitest';
import { withEntry, withSetting } from '../../src/config/edit.ts';
import { scratchFolder } from '../support/util.ts';
import { BOT_TOKEN, loaded, open, problemFrom } from './support.ts';

const OWNERS = ['channels', 'telegram', 'allowFrom'];

const COMMENTED = `// mine
{
  "channels": {
    "telegram": {
      "token": "\${BOT}", // from the vault
      "allowFrom": [
        1001, // Ann
        1002 // Bo
      ]
    }
  },
}
`.replaceAll('\n', '\r\n');

test('comments stay beside their entries, and references and line ends are kept', () => {
  const { store, text } = open(COMMENTED, { env: { BOT: BOT_TOKEN } });
  store.append(OWNERS, '1003');
  store.write(['defaults', 'mode'], 'custom');
  expect(text()).toBe(
    COMMENTED.replace('1002 // Bo', '1002, // Bo\r\n        "1003"').replace(
      /}\r\n$/,
      '  "defaults": {\r\n    "mode": "custom"\r\n  },\r\n}\r\n',
    ),
  );
  store.write([...OWNERS, 2], undefined);
  store.write(['defaults'], undefined);
  expect(text()).toBe(COMMENTED);
});

test('in a list that is written whole, the entries that stay keep their own comments', () => {
  const linesOf = (owners) => withSetting(COMMENTED, OWNERS, owners).match(/\d{4}.*/g);
  expect(linesOf([1002, 1003])).toEqual(['1002, // Bo', '1003']);
  expect(linesOf([1000, 1001, 1500, 1002])).toEqual(['1000,', '1001, // Ann', '1500,', '1002 // Bo']);
});

test('a write applies at once, privately, and calls no listener', () => {
  const { store, home, file } = open('{}');
  const listeners = { changed: vi.fn(), broken: vi.fn() };
  store.watch(listeners);
  store.append(['approval', 'deny'], 'run_bash:rm');
  expect(store.current.approval.deny).toEqual(['run_bash:rm']);
  expect(store.refresh()).toBe(store.current);
  expect(listeners.changed).not.toHaveBeenCalled();
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readdirSync(home)).toEqual(['config.json']);
});

test('an outside edit just before a write is kept and announced', () => {
  const { store, save } = open('{}');
  const changed = vi.fn();
  store.watch({ changed, broken: vi.fn() });
  save({ language: 'zh' });
  store.write(['logLevel'], 'warn');
  expect(store.current).toMatchObject({ language: 'zh', logLevel: 'warn' });
  expect(changed).toHaveBeenCalledOnce();
});

test('pairing with no config saves the owner and not the token', () => {
  const env = { TELEGRAM_BOT_TOKEN: BOT_TOKEN };
  const { store, home, text } = open(undefined, { env });
  store.append(OWNERS, '1001');
  expect(JSON.parse(text())).toEqual({ channels: { telegram: { allowFrom: ['1001'] } } });
  expect(loaded(undefined, { home, env }).channels.telegram).toMatchObject({ token: BOT_TOKEN, allowFrom: ['1001'] });
});

test('a section read from the config goes back with its references, never its secrets or their mask', () => {
  const { store, text } = open(COMMENTED, { env: { BOT: BOT_TOKEN } });
  store.write(['channels', 'telegram'], { ...store.current.channels.telegram, guests: ['7'] });
  expect(text()).toContain('"token": "${BOT}", // from the vault');
  expect(store.current.channels.telegram.guests).toEqual(['7']);
  const masked = store.secrets.mask(BOT_TOKEN);
  expect(problemFrom(() => store.write(['channels', 'telegram', 'token'], masked)).en).toContain('hidden secret');
});

test('a wrong value is refused before anything is written', () => {
  const { store, text } = open('{}');
  expect(problemFrom(() => store.append(['approval', 'deny'], 'git push')).en).toContain('A rule is');
  expect(text()).toBe('{}');
});

test.each([['{"langauge": "zh"}'], ['']])('nothing is written over the broken edit %j', (broken) => {
  const { store, save, text } = open('{}');
  save(broken);
  expect(problemFrom(() => store.write(['logLevel'], 'warn')).en).toContain('Nothing was saved');
  expect(text()).toBe(broken);
});

test('a linked config stays a link', () => {
  const [home, target] = [scratchFolder(), join(scratchFolder(), 'dotfiles.json')];
  symlinkSync(target, join(home, 'config.json'));
  const { store, file } = open('// only a comment', { home });
  store.write(['language'], 'zh');
  expect(lstatSync(file).isSymbolicLink()).toBe(true);
  expect(readFileSync(target, 'utf8')).toBe('// only a comment\n{\n  "language": "zh"\n}\n');
});

test('appending to a single entry makes it a list', () => {
  expect(withEntry('{"deny": "${A}"}', ['deny'], 'b')).toBe('{"deny": ["${A}", "b"]}');
});

test('in any layout, an edit changes its own setting and loses no comment', () => {
  const gap = fc.constantFrom('', ' ', '\n', '\n  ', ' // c, d\n', '/* c, d */', '\n// c, d\n');
  const layout = fc.record({ size: fc.nat(3), trailing: fc.boolean(), gaps: fc.infiniteStream(gap) });
  const action = fc.constantFrom('append', 'add', 'drop entry', 'drop key', 'write list');
  const lists = fc.array(fc.nat(4), { maxLength: 5 });
  fc.assert(
    fc.property(layout, action, fc.nat(2), lists, ({ size, trailing, gaps }, act, index, other) => {
      const list = [1, 2, 3].slice(0, size);
      const entries = list.flatMap((entry) => [entry, ',']).slice(0, trailing ? undefined : -1);
      const tokens = ['{', '"l":[', ...entries, ']', ',', '"k":0', trailing ? ',' : '', '}'];
      const text = tokens.map((token) => token + gaps.next().value).join('');
      const [edited, expected] = {
        append: [withEntry(text, ['l'], 9), { l: [...list, 9], k: 0 }],
        add: [withSetting(text, ['a', 'b'], 9), { l: list, k: 0, a: { b: 9 } }],
        'drop entry': [withSetting(text, ['l', index], undefined), { l: list.toSpliced(index, 1), k: 0 }],
        'drop key': [withSetting(text, ['k'], undefined), { l: list }],
        'write list': [withSetting(text, ['l'], other), { l: other, k: 0 }],
      }[act];
      const errors = [];
      expect(parse(edited, errors, { allowTrailingComma: trailing })).toEqual(expected);
      expect(errors).toEqual([]);
      expect(edited.split('c, d').length).toBe(text.split('c, d').length);
    }),
    { numRuns: 1000 },
  );
});
