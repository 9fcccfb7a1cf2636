import * as fs from 'node:fs';
import { dirname } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fsPath, pathFromBytes } from '../../src/system/raw-paths.ts';
import { Rig } from './support.ts';

const RAW = process.platform === 'linux' ? pathFromBytes(Buffer.of(0xb1, 0xa8)) : 'raw';
const ESCAPED = pathFromBytes(Buffer.from('\u{10fe80}'));
// Few names, so that the steps meet. `mine` is the person's alone.
const name = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom('a', 'b') },
  fc.constantFrom('报告 1', '-x\n*"\\', RAW, ESCAPED, 'dist'),
);
const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));
const content = fc.constantFrom('', 'one\n', 'two\r\n', 'one\ntwo', '\0\x01');
const operation = fc.record({
  kind: fc.constantFrom('file', 'file', 'folder', 'link', 'remove', 'chmod', 'rename'),
  path,
  to: path,
  content,
  mode: fc.constantFrom(0o700, 0o755, 0o775),
});
const step = fc.oneof(
  { weight: 3, arbitrary: fc.record({ by: fc.constant('command'), all: fc.array(operation, { maxLength: 4 }) }) },
  fc.record({ by: fc.constantFrom('tool', 'person'), path, content }),
);

function apply(rig, { kind, path, to, content, mode }) {
  const at = (name) => fsPath(rig.path(name));
  const remove = (name) => fs.rmSync(at(name), { recursive: true, force: true });
  const makeFolder = (name) => {
    if (name === '.') return;
    makeFolder(dirname(name));
    if (fs.lstatSync(at(name), { throwIfNoEntry: false })?.isDirectory()) return;
    remove(name);
    fs.mkdirSync(at(name));
  };
  const found = rig.tree()[path];
  if (kind === 'folder') makeFolder(path);
  else if (kind === 'remove' && found) remove(path);
  else if (kind === 'chmod' && found && !found.startsWith('link')) fs.chmodSync(at(path), mode);
  else if (kind === 'file' || kind === 'link') {
    makeFolder(dirname(path));
    if (kind === 'link' || !found?.startsWith('file')) remove(path);
    if (kind === 'link') fs.symlinkSync(fsPath(to), at(path));
    else fs.writeFileSync(at(path), content);
  } else if (kind === 'rename' && found && !`${to}/`.startsWith(`${path}/`) && !path.startsWith(`${to}/`)) {
    makeFolder(dirname(to));
    remove(to);
    fs.renameSync(at(path), at(to));
  }
}

/** As a file tool does, it refuses to write through a file or a link, or over a folder. */
function isWritable(tree, path, kind = 'file') {
  return path === '.' || ((tree[path] ?? kind).startsWith(kind) && isWritable(tree, dirname(path), 'folder'));
}

const personsPart = (tree) => Object.fromEntries(Object.entries(tree).filter(([name]) => name.includes('mine')));

test("undo gives back the earlier tree but for a person's edits, and redo the later one", async () => {
  const check = async (first, steps) => {
    const rig = Rig.start();
    for (const each of first) apply(rig, each);
    const earlier = rig.tree();
    for (const { by, all, path, content } of steps) {
      if (by === 'person') rig.write(`mine-${path.replaceAll('/', '-')}`, content);
      else if (by === 'command') await rig.command(1, () => all.forEach((each) => void apply(rig, each)));
      else if (isWritable(rig.tree(), path)) await rig.tool(1, path, content);
    }
    const later = rig.tree();
    for (const [direction, tree] of [
      ['undo', { ...earlier, ...personsPart(later) }],
      ['redo', later],
      ['undo', { ...earlier, ...personsPart(later) }],
    ]) {
      const { written, removed, ...problems } = await rig[direction](1);
      expect([rig.tree(), problems]).toEqual([tree, {}]);
    }
    rig.stop();
  };
  const steps = fc.array(step, { minLength: 1, maxLength: 8, size: 'max' });
  await fc.assert(fc.asyncProperty(fc.array(operation, { maxLength: 8 }), steps, check), { numRuns: 60 });
});

test('whatever a person last wrote in a file that the task changes too is there after an undo', async () => {
  const edit = fc.record({
    by: fc.constantFrom('command', 'tool', 'person'),
    text: fc.constantFrom('one', 'two', undefined),
  });
  const check = async (edits) => {
    const rig = Rig.start({ file: 'one' });
    const last = edits.findLastIndex(({ by }) => by === 'person');
    for (const [index, { by, text }] of edits.entries()) {
      if (by === 'person') rig.write('file', `mine ${index}`);
      else if (by === 'tool') await rig.tool(1, 'file', text ?? '');
      else await rig.command(1, () => (text ? rig.write('file', text) : fs.rmSync(rig.path('file'), { force: true })));
    }
    const later = rig.read('file');
    await rig.undo(1);
    expect(rig.read('file')).toBe(last < 0 ? 'one' : `mine ${last}`);
    await rig.redo(1);
    expect(rig.read('file')).toBe(later);
    rig.stop();
  };
  const edits = fc.array(edit, { minLength: 2, maxLength: 6, size: 'max' });
  const backToTheStart = [{ by: 'tool', text: 'two' }, { by: 'person' }, { by: 'tool', text: 'one' }];
  await fc.assert(fc.asyncProperty(edits, check), { numRuns: 30, examples: [[backToTheStart]] });
});
