import { applyPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffOf } from '../../../src/tools/files/diff.ts';
import { nearMatches, respelled } from '../../../src/tools/files/near-match.ts';
import { openWorkspace } from './workspace.ts';

const edit = (workspace, old_text, new_text) => workspace.call('edit_file', { path: 'a', old_text, new_text });

test.each([
  [
    'spaces for tabs, with new lines indented as the file is',
    'func f() {\r\n\tif a {\r\n\t\tb()\r\n\t}\r\n}\r\n',
    ['    if a {\n        b()\n    }', '    if a {\n        if c {\n            b()\n        }\n    }'],
    'func f() {\r\n\tif a {\r\n\t\tif c {\r\n\t\t\tb()\r\n\t\t}\r\n\t}\r\n}\r\n',
  ],
  ['tabs for spaces', 'a:\n  b: 1\n', ['a:\n\tb: 1', 'a:\n\tb: 1\n\tc: 2'], 'a:\n  b: 1\n  c: 2\n'],
  ['straight quotes', 'He said “it’s late”.', ['said "it\'s late"', 'said "it\'s early"'], 'He said “it’s early”.'],
  ['quotes in Chinese', '点击“保存”按钮', ['"保存"按钮', '"提交"按钮'], '点击“提交”按钮'],
  ['a no-break space', 'Total:\u00a05 kg', ['Total: 5', 'Total: 6'], 'Total:\u00a06 kg'],
  ['spaces at the end of a line', 'one  \ntwo\n', ['one\ntwo', 'one\n2'], 'one  \n2\n'],
  ['a new row of a TSV', 'pear\t3\n', ['pear    3', 'pear    3\nred plum    4'], 'pear\t3\nred plum\t4\n'],
])('an edit is applied despite %s', async (_name, text, [before, after], expected) => {
  const workspace = openWorkspace({ a: text });
  expect(await edit(workspace, before, after)).toContain("The file's own were kept");
  expect(workspace.tree().a).toBe(expected);
});

test.each([
  ['\tx = 1\n\ty\n\tx = 1\n', ['  x = 1', ''], 'more than once, first on lines 1 and 3'],
  [
    'if a:\n    b()\n    c()\n',
    ['b()\n        c()', 'd()'],
    'line 3, which is "    c()" where old_text has "        c()"',
  ],
  ['a\nlet total = 1;\n\tprint(total);\n', ['let total = 1;\nprint(sum);', ''], 'line 3, which is "\\tprint(total);"'],
  [
    'a\nconst total = 1;\nprint(total);\n',
    ['let total = 1;\nprint(total);', ''],
    'line 2, which is "const total = 1;"',
  ],
  ['red plum\t3\n', ['red plum 3', 'red plum 3\nsweet pear 4'], 'line 1, which is "red plum\\t3"'],
  ['one\n', ['something else', ''], 'Read the file'],
])('what is not a clear match is refused, with the line and the difference: %#', async (text, [old, next], message) => {
  const workspace = openWorkspace({ a: text });
  await expect(edit(workspace, old, next)).rejects.toThrow(message);
  expect(workspace.tree().a).toBe(text);
});

test.each([{ isSecret: () => true }, { isHidden: () => true }, { allows: () => false }])(
  'a failed edit does not quote a file that needs a card to be read: %#',
  async (context) => {
    const workspace = openWorkspace({ a: 'PASSWORD=hunter2\n' });
    Object.assign(workspace.context, context);
    await expect(edit(workspace, 'PASSWORD=?', '')).rejects.toThrow(/does not contain old_text. Read the file/);
  },
);

test('a near match keeps every character that the edit does not change', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', '文', ' ', '\t', '\n', '“', '’') });
  await fc.assert(
    fc.asyncProperty(text, text, text, async (head, middle, tail) => {
      const file = `${head}<${middle}>${tail}`;
      const typed = `<${middle}>`.replaceAll('\t', '    ').replaceAll('“', '"').replaceAll('’', "'");
      const [range] = nearMatches(file, typed);
      expect(await respelled(file, range, typed, `${typed}!`)).toBe(`<${middle}>!`);
      expect(range).toEqual({ start: head.length, end: file.length - tail.length });
    }),
  );
});

test('a diff of only the changed part still applies to the whole file', async () => {
  const lines = fc.string({ unit: fc.constantFrom('a\n', 'b\n', 'ab\n', '\n'), minLength: 1, size: 'medium' });
  await fc.assert(
    fc.asyncProperty(lines, lines, lines, lines, async (head, old, next, tail) => {
      fc.pre(old !== next);
      const { text } = await diffOf(head + old + tail, head + next + tail);
      expect(applyPatch(head + old + tail, `${text}\n`)).toBe(head + next + tail);
    }),
  );
});
