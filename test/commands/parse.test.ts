import fc from 'fast-check';
import { expect, test } from 'vitest';
import { firstVerb, firstWord, parseCommand } from '../../src/commands/parse.ts';

test.each([
  ['/status', 'status', ''],
  ['  /Model  Opus 5.6 ', 'model', 'Opus 5.6'],
  ['／ＭＯＤＥ　替我批准', 'mode', '替我批准'],
  ['/stop@some_bot now', 'stop', 'now'],
  ['/edit k3fa echo "Ａ"\n  ls', 'edit', 'k3fa echo "Ａ"\n  ls'],
  ['STOP', 'stop', ''],
  ['停止！', 'stop', ''],
  [' stop. ', 'stop', ''],
])('%j is a command', (text, name, args) => {
  expect(parseCommand(text)).toEqual({ name, args });
});

test.each(['', '/', '// note', '/tmp/a.log is huge', '/a.txt', '/2', 'see /help', 'stop it', 'stop?', '停止服务'])(
  '%j is a message',
  (text) => {
    expect(parseCommand(text)).toBeUndefined();
  },
);

test('whatever follows a command reaches it as written', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (args) => {
      expect(parseCommand(`/edit ${args}`)).toEqual({ name: 'edit', args: args.trim() });
    }),
  );
});

test('only the first word loses its case and width', () => {
  expect(firstWord('ＡＤＤ　~/My Files\nＢ')).toEqual(['add', '~/My Files\nＢ']);
  expect(firstWord('')).toEqual(['', '']);
});

test.each([
  ['Remove A', 'delete'],
  ['删除 A', 'delete'],
  ['暂停 A', 'pause'],
  ['Zebra A', 'zebra'],
])('the verb of %j is %s', (args, verb) => {
  expect(firstVerb(args)).toEqual([verb, 'A']);
});
