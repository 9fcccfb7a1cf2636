import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { diffOf } from '../../../src/tools/files/diff.ts';
import { spliced, withLf } from '../../../src/tools/files/line-ends.ts';
import { ENCODINGS, openWorkspace } from './workspace.ts';

const edit = (path, old_text, new_text) => ({ path, old_text, new_text });

test('the tools that go with every request stay small', () => {
  const listed = openWorkspace().tools.filter((tool) => tool.listed);
  const sent = listed.map(({ name, description, input }) => [name, description, z.toJSONSchema(input)]);
  expect(listed.map(({ name }) => name)).toEqual([
    'read_file',
    'list_dir',
    'search_files',
    'write_file',
    'edit_file',
    'edit_files',
  ]);
  expect(JSON.stringify(sent).length).toBeLessThan(2500);
});

describe.each(Object.entries(ENCODINGS))('a file in %s', (_name, save) => {
  test.each(['\n', '\r\n', '\r'])('with line end %j is read, edited and rewritten in its own form', async (end) => {
    const path = '我的 文档/预算 (1).txt';
    const saved = (text) => save(text.replaceAll('\n', end));
    const workspace = openWorkspace({ [path]: saved('项目,金额\n差旅,100\n会议,200\n') });
    expect(await workspace.call('read_file', { path })).toMatch(/^项目,金额\n差旅,100\n会议,200\n/);
    await workspace.call('edit_file', edit(path, '100\n会议', '150\n餐饮,30\n会议'));
    expect(workspace.bytes(path)).toEqual(saved('项目,金额\n差旅,150\n餐饮,30\n会议,200\n'));
    await workspace.call('write_file', { path, content: '全新\n内容\n' });
    expect(workspace.bytes(path)).toEqual(saved('全新\n内容\n'));
  });
});

test('the card and the result say when hard links will keep the old content', async () => {
  const workspace = openWorkspace({ a: 'one\n' });
  linkSync(workspace.path('a'), workspace.path('twin'));
  const plan = workspace.plan('edit_file', edit('a', 'one', 'two'));
  expect((await plan.preview()).lines.at(-1).en).toContain('`a` has hard links');
  expect((await workspace.run(plan)).text).toContain('`a` has hard links');
  expect(workspace.tree()).toEqual({ a: 'two\n', twin: 'one\n' });
  expect(await workspace.call('edit_file', edit('a', 'two', 'three'))).not.toContain('hard links');
});

describe('what a write keeps', () => {
  test('mixed line ends, whether edited or rewritten', async () => {
    const workspace = openWorkspace({ a: 'one\r\ntwo\nthree\r\nfour\n' });
    await workspace.call('edit_file', edit('a', 'three', '3\n3.5'));
    expect(workspace.tree().a).toBe('one\r\ntwo\n3\r\n3.5\r\nfour\n');
    await workspace.call('write_file', { path: 'a', content: 'one\ntwo\nnew\n3\nfour\n' });
    expect(workspace.tree().a).toBe('one\r\ntwo\nnew\n3\r\nfour\n');
  });

  test('every character outside an edit', () => {
    const text = fc.string({ unit: fc.constantFrom('a', '文', '\n', '\r\n') });
    fc.assert(
      fc.property(text, text, text, text, (head, middle, tail, added) => {
        const start = withLf(head).length;
        const result = spliced(head + middle + tail, start, start + withLf(middle).length, added);
        expect(result.startsWith(head) && result.endsWith(tail)).toBe(true);
        expect(withLf(result)).toBe(withLf(head + added + tail));
      }),
    );
  });

  test('permissions, and a link to the file', async () => {
    const workspace = openWorkspace({ 'run.sh': 'echo a\n' });
    chmodSync(workspace.path('run.sh'), 0o775);
    symlinkSync('run.sh', workspace.path('link'));
    expect(workspace.plan('edit_file', edit('link', 'a', 'b')).effects).toEqual([
      { kind: 'write', path: workspace.path('run.sh') },
    ]);
    await workspace.call('edit_file', edit('link', 'a', '$& $1 $$'));
    expect(workspace.tree()['run.sh']).toBe('echo $& $1 $$\n');
    expect(statSync(workspace.path('run.sh')).mode & 0o777).toBe(0o775);
    expect(lstatSync(workspace.path('link')).isSymbolicLink()).toBe(true);
  });

  test.each([
    ['gb18030', '中文内容 😀 old'],
    ['windows-1252', 'naïve café, Größe € old'],
  ])('the encoding %s', async (charset, text) => {
    const workspace = openWorkspace({ a: iconv.encode(text, charset) });
    expect(await workspace.call('read_file', { path: 'a' })).toContain(text);
    await workspace.call('edit_file', { ...edit('a', 'old', 'new'), encoding: charset });
    expect(workspace.bytes('a')).toEqual(iconv.encode(text.replace('old', 'new'), charset));
  });
});

test('writing makes the session folder', async () => {
  const workspace = openWorkspace();
  workspace.context.cwd = workspace.context.folder;
  expect(await workspace.call('list_dir', {})).toBe('[The folder is empty.]');
  expect(await workspace.call('search_files', { query: 'a' })).toContain('No matches');
  expect(await workspace.call('find_files', { pattern: 'output/*' })).toContain('Nothing found');
  await workspace.call('write_file', { path: 'output/a.txt', content: 'hi' });
  expect(await workspace.call('list_dir', { path: 'output' })).toBe('a.txt (2 B)');
});

describe('the card', () => {
  test('shows a compact diff without carriage returns, the same after a restart', async () => {
    const workspace = openWorkspace({ a: '1\r\n2\r\n3\r\n4\r\n5\r\n6\r\n7\r\n' });
    const preview = await workspace.plan('edit_file', edit('a', '4', 'four')).preview();
    expect(preview.block).toEqual({ language: 'diff', text: '@@ -2,5 +2,5 @@\n 2\n 3\n-4\n+four\n 5\n 6' });
    expect(preview.lines[0].en).toMatch(/work\/a` \+1 −1$/);
    workspace.restart();
    expect(await workspace.plan('edit_file', edit('a', '4', 'four')).preview()).toEqual(preview);
    workspace.put('a', '0\r\n2\r\n3\r\n4\r\n5\r\n6\r\n7\r\n');
    expect((await workspace.plan('edit_file', edit('a', '4', 'four')).preview()).fingerprint).not.toBe(
      preview.fingerprint,
    );
  });

  test('tells creating from overwriting, and touches nothing', async () => {
    const workspace = openWorkspace({ old: 'x' });
    const plan = workspace.plan('write_file', { path: 'sub/new', content: 'a\nb' });
    expect([plan.title.en, (await plan.preview()).block.text]).toEqual(['Create a file', '+a\n+b']);
    expect(workspace.plan('write_file', { path: 'old', content: '' }).title.en).toBe('Overwrite a file');
    expect(workspace.tree()).toEqual({ old: 'x' });
  });

  test('holds a diff that turns the old text into the new', async () => {
    const text = fc.string({ unit: fc.constantFrom('a\n', 'b\n', '文\n', '\n'), minLength: 1 });
    await fc.assert(
      fc.asyncProperty(text, text, async (before, after) => {
        expect(applyPatch(before, (await diffOf(before, after)).text)).toBe(after);
      }),
    );
  });

  test('is still whole when a huge file is rewritten', async () => {
    const lines = (word) => Array.from({ length: 200_000 }, (_, index) => `${word}${index}\n`).join('');
    const diff = await diffOf(`top\n${lines('a')}end\n`, `top\n${lines('b')}end\n`);
    expect([diff.added, diff.removed]).toEqual([200_000, 200_000]);
    expect(diff.text.startsWith('@@ -2,200000 +2,200000 @@\n-a0\n') && diff.text.endsWith('+b199999')).toBe(true);
  });
});

describe('a file that changed', () => {
  test('since the session saw it is refused until read again, also after a restart', async () => {
    const workspace = openWorkspace({ a: 'one' });
    await workspace.call('read_file', { path: 'a' });
    workspace.put('a', 'one two');
    workspace.restart();
    await expect(workspace.call('edit_file', edit('a', 'one', '1'))).rejects.toThrow('changed since it was last read');
    await workspace.call('read_file', { path: 'a' });
    await workspace.call('edit_file', edit('a', 'one', '1'));
    workspace.put('a', 'mine');
    await expect(workspace.call('write_file', { path: 'a', content: 'x' })).rejects.toThrow('changed since');
    workspace.context.callerId = 2;
    await workspace.call('write_file', { path: 'a', content: 'x' });
    expect(workspace.tree()).toEqual({ a: 'x' });
  });

  test('only in its date, or by being deleted, may be written', async () => {
    const workspace = openWorkspace({ a: 'one' });
    await workspace.call('read_file', { path: 'a' });
    workspace.put('a', 'one');
    await workspace.call('edit_file', edit('a', 'one', 'two'));
    rmSync(workspace.path('a'));
    expect(await workspace.call('write_file', { path: 'a', content: 'x' })).toContain('Created');
  });

  test.each([[{ a: 'one' }], [{}]])('after the preview is left alone (from %j)', async (files) => {
    const workspace = openWorkspace(files);
    const plan = workspace.plan('write_file', { path: 'a', content: 'agent' });
    await plan.preview();
    workspace.put('a', 'mine');
    await expect(workspace.run(plan)).rejects.toThrow('changed after');
    expect(workspace.tree()).toEqual({ a: 'mine' });
  });

  test('into a link to elsewhere is not followed', async () => {
    const workspace = openWorkspace({ 'sub/a': 'one' });
    const plan = workspace.plan('write_file', { path: 'sub/new/b', content: 'x' });
    await plan.preview();
    renameSync(workspace.path('sub'), join(workspace.root, 'outside'));
    symlinkSync(join(workspace.root, 'outside'), workspace.path('sub'));
    await expect(workspace.run(plan)).rejects.toThrow('changed after');
    expect(readdirSync(join(workspace.root, 'outside'))).toEqual(['a']);
  });

  test('by another session at the same moment takes only one of the writes', async () => {
    const workspace = openWorkspace({ a: 'one two' });
    const plans = [
      workspace.plan('edit_file', edit('a', 'one', '1')),
      workspace.plan('edit_file', edit('a', 'two', '2')),
    ];
    for (const plan of plans) await plan.preview();
    const outcomes = await Promise.allSettled(plans.map((plan) => workspace.run(plan)));
    expect(outcomes.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    expect(workspace.tree()).toEqual({ a: outcomes[0].status === 'fulfilled' ? '1 two' : 'one 2' });
  });

  test('by the very same write from another session keeps that write', async () => {
    const workspace = openWorkspace({ a: 'one' });
    const plans = [1, 2].map(() => workspace.plan('edit_file', edit('a', 'one', '1')));
    for (const plan of plans) await plan.preview();
    await workspace.run(plans[0]);
    await expect(workspace.run(plans[1])).rejects.toThrow('changed after');
    expect(workspace.tree()).toEqual({ a: '1' });
  });
});

test.each([
  ['edit_file', edit('a', 'three', 'x'), 'does not contain old_text'],
  ['edit_file', edit('a', 'one', 'x'), 'more than once, first on lines 1 and 3'],
  ['edit_file', edit('none', 'a', 'b'), 'does not exist'],
  ['edit_file', edit('gbk', '中文', '😀'), 'GBK, which cannot hold "😀"'],
  ['edit_file', edit('damaged', 'old', 'new'), 'not valid in its encoding'],
  ['edit_files', { edits: [edit('a', 'two', '2'), edit('gbk', 'nope', '')] }, /edits\[1\]: .*gbk does not contain/],
  ['write_file', { path: 'binary', content: 'x' }, 'not a text file'],
  ['write_file', { path: 'folder', content: 'x' }, 'is a folder'],
  ['write_file', { path: 'new/', content: 'x' }, 'names a folder'],
  ['write_file', { path: 'pipe', content: 'x' }, 'device, pipe or socket'],
  ['write_file', { path: 'loop', content: 'x' }, 'loop of symbolic links'],
  ['write_file', { path: 'a/b', content: 'x' }, 'a file where a folder should be'],
  ['write_file', { path: `new/${'n'.repeat(300)}`, content: 'x' }, 'too long'],
  ['copy_file', { from: 'none', to: 'b' }, 'does not exist'],
  ['copy_file', { from: 'pipe', to: 'b' }, 'device, pipe or socket'],
  ['copy_file', { from: 'a', to: './a' }, 'both source and target'],
])('%s refuses bad input %#, and leaves files as they were', async (name, input, message) => {
  const workspace = openWorkspace({
    a: 'one\ntwo\none\n',
    gbk: ENCODINGS.GBK('中文内容'),
    damaged: Buffer.concat([Buffer.from('这是一段很长的中文 old '), Buffer.from([0xff])]),
    binary: Buffer.from([1, 0, 0, 2, 0xff]),
  });
  mkdirSync(workspace.path('folder'));
  execFileSync('mkfifo', [workspace.path('pipe')]);
  symlinkSync('loop', workspace.path('loop'));
  const before = workspace.tree();
  await expect(workspace.call(name, input)).rejects.toThrow(message);
  expect(workspace.tree()).toEqual(before);
  expect(workspace.db.all('SELECT path FROM file_writes')).toEqual([]);
});

test('a huge file is not edited', async () => {
  const workspace = openWorkspace();
  workspace.put('huge.log', 'start\n', 2 * 1024 ** 3);
  await expect(workspace.call('edit_file', edit('huge.log', 'start', 'x'))).rejects.toThrow('is 2 GB');
});

test('a batch applies in order, on one card, and has a limit', async () => {
  const workspace = openWorkspace({ a: 'one\n', b: 'two\n' });
  const plan = workspace.plan('edit_files', {
    edits: [edit('a', 'one', '1'), edit('b', 'two', '2'), edit('./a', '1', 'I')],
  });
  expect([plan.title.en, plan.effects.length]).toEqual(['Edit 2 files', 2]);
  expect((await plan.preview()).block.text).toMatch(/^=== .*a\n@@.*\n-one\n\+I\n\n=== .*b\n@@.*\n-two\n\+2$/);
  await workspace.run(plan);
  expect(workspace.tree()).toEqual({ a: 'I\n', b: '2\n' });
  expect(() => workspace.plan('edit_files', { edits: Array(65).fill(edit('a', 'I', 'I')) })).toThrow('64');
});

describe('copy_file', () => {
  test('copies any bytes with their permissions, and says when it overwrites', async () => {
    const bytes = Buffer.from(Array.from({ length: 3_000_000 }, (_, index) => index % 251));
    const workspace = openWorkspace({ a: bytes, b: 'old' });
    chmodSync(workspace.path('a'), 0o700);
    await workspace.call('copy_file', { from: 'a', to: 'new/' });
    expect(workspace.bytes('new/a').equals(bytes)).toBe(true);
    expect(statSync(workspace.path('new/a')).mode & 0o777).toBe(0o700);
    const plan = workspace.plan('copy_file', { from: 'a', to: 'b' });
    expect(plan.effects.map(({ kind }) => kind)).toEqual(['read', 'write']);
    expect((await plan.preview()).lines.at(-1).en).toBe('Overwrites the file there (3 B).');
    expect((await workspace.run(plan)).text).toContain('overwriting');
  });

  test('copies into a folder that is named without a slash', async () => {
    const workspace = openWorkspace({ a: 'one', 'folder/b': 'two' });
    await workspace.call('copy_file', { from: 'a', to: 'folder' });
    expect(workspace.tree()).toMatchObject({ 'folder/a': 'one', 'folder/b': 'two' });
  });

  test('refuses a source that changed after the preview', async () => {
    const workspace = openWorkspace({ a: 'shown' });
    const plan = workspace.plan('copy_file', { from: 'a', to: 'new/b' });
    await plan.preview();
    workspace.put('a', 'other');
    await expect(workspace.run(plan)).rejects.toThrow('changed after');
    expect(workspace.tree()).toEqual({ a: 'other' });
  });
});
