import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { MAX_RESULT_LENGTH } from '../../../src/tools/contract.ts';
import { ENCODINGS, openWorkspace } from './workspace.ts';

/** A project with a hidden folder, a pipe, and links that lead out of it, into the hidden folder and in a circle. */
function openProject() {
  const workspace = openWorkspace({
    '.env.example': 'needle',
    'src/a.ts': 'one\nNeedle two\n',
    'src/深 层/报告 (1).MD': 'a.b',
    'node_modules/x/b.ts': '',
    'secrets/private.ts': 'needle',
    '../outside/private.ts': 'needle',
  });
  symlinkSync('../outside', workspace.path('out'));
  symlinkSync('secrets/private.ts', workspace.path('key'));
  symlinkSync('.', workspace.path('src/loop'));
  execFileSync('mkfifo', [workspace.path('pipe')]);
  return workspace;
}

describe('list_dir', () => {
  test('puts folders first, and leaves out what is hidden', async () => {
    expect(await openProject().call('list_dir', { path: '.' })).toBe(
      'node_modules/\nsrc/\n.env.example (6 B)\nkey (link)\nout (link)\npipe (device, pipe or socket)',
    );
  });

  test('says what is wrong with a path', async () => {
    const workspace = openProject();
    await expect(workspace.call('list_dir', { path: 'none' })).rejects.toThrow('does not exist');
    await expect(workspace.call('list_dir', { path: 'pipe' })).rejects.toThrow('is not a folder');
    await expect(workspace.call('list_dir', { path: 'secrets' })).rejects.toThrow('is private');
  });
});

describe('find_files', () => {
  test.each([
    ['**/*.{ts,md}', 'src/a.ts\nsrc/深 层/报告 (1).MD'],
    ['**/报告 (1).*', 'src/深 层/报告 (1).MD'],
    ['src/', 'src/a.ts\nsrc/loop\nsrc/深 层/'],
    ['src/a.ts', 'src/a.ts'],
    ['**/', 'src/\nsrc/深 层/'],
    ['**/node_modules/**/*.ts', 'node_modules/x/b.ts'],
    ['*.ts', '[Nothing found. Only **/ looks in subfolders.]'],
  ])('finds %s', async (pattern, found) => {
    expect(await openProject().call('find_files', { pattern })).toBe(found);
  });

  test('answers a pattern of many wildcards beside a long name', async () => {
    const name = 'n'.repeat(60);
    const workspace = openWorkspace({ [`${name}.txt`]: '', [`${name}.pdf`]: '' });
    for (const times of [12, 30]) {
      expect(await workspace.call('find_files', { pattern: `${'?*'.repeat(times)}.pdf` })).toBe(`${name}.pdf`);
    }
  });

  test('refuses braces that give too many names', () => {
    expect(() => openWorkspace({}).plan('find_files', { pattern: '{a,b}'.repeat(60) })).toThrow('too many names');
  });

  test('declares the real folder that it looks in', async () => {
    const workspace = openProject();
    const outside = join(workspace.root, 'outside');
    for (const pattern of ['../outside/*.ts', 'out/**', `${outside}/*`]) {
      expect(workspace.plan('find_files', { pattern }).effects).toEqual([{ kind: 'read', path: outside }]);
      expect(await workspace.call('find_files', { pattern })).toBe(join(outside, 'private.ts'));
    }
    expect(() => workspace.plan('find_files', { pattern: '*/../../outside/*' })).toThrow('before any wildcard');
  });

  test('stays inside that folder, however the pattern is spelled', async () => {
    const workspace = openProject();
    const parts = [
      '*',
      '**',
      '..',
      '{.,x}.',
      '\\.\\.',
      '{out,x}',
      '{../outside,x}',
      `{${workspace.root},x}`,
      'outside',
      'secrets',
      '[s]ecrets',
    ];
    const pattern = fc.tuple(
      fc.constantFrom('*', '**', '{.,}', '[.].', '{out,x}', '[s]ecrets'),
      fc.array(fc.constantFrom(...parts), { maxLength: 3 }),
    );
    await fc.assert(
      fc.asyncProperty(pattern, async ([first, rest]) => {
        const found = await workspace
          .call('find_files', { pattern: [first, ...rest].join('/') })
          .catch((error) => error.text.en);
        expect(found).not.toMatch(/private|secrets|outside/);
      }),
    );
  });
});

describe('search_files', () => {
  test('skips what is hidden, links and pipes', async () => {
    expect(await openProject().call('search_files', { query: 'needle' })).toBe(
      '.env.example:1: needle\nsrc/a.ts:2: Needle two',
    );
  });

  test.each([{ query: '预算' }, { query: 'total' }, { query: '^\\p{Han}+ total$', regex: true }])(
    'finds %j once in every encoding',
    async (search) => {
      const names = Object.keys(ENCODINGS);
      const workspace = openWorkspace(
        Object.fromEntries(names.map((name) => [name, ENCODINGS[name]('first line\r\n年度预算 total\r\n')])),
      );
      const lines = names.map((name) => `${name}:2: 年度预算 total`);
      expect((await workspace.call('search_files', search)).split('\n').sort()).toEqual(lines.toSorted());
      for (const [at, path] of names.entries())
        expect(await workspace.call('search_files', { ...search, path })).toBe(lines[at]);
    },
  );

  test.each([{ query: '预算' }, { query: '^\\p{Han}+ total$', regex: true }])(
    'finds %j on the right lines where they end in a lone CR',
    async (search) => {
      const names = Object.keys(ENCODINGS);
      const text = `${'first line '.repeat(50)}\r年度预算 total\rthird\r预算 total`;
      const workspace = openWorkspace(Object.fromEntries(names.map((name) => [name, ENCODINGS[name](text)])));
      const lines = names.flatMap((name) => [`${name}:2: 年度预算 total`, `${name}:4: 预算 total`]);
      expect((await workspace.call('search_files', search)).split('\n').sort()).toEqual(lines.toSorted());
    },
  );

  test("takes the query as text, whatever the user's own ripgrep settings", async () => {
    const workspace = openWorkspace({ a: '--files $(x) a.b\naxb\n', '../rgrc': '--invert-match\n' });
    vi.stubEnv('RIPGREP_CONFIG_PATH', join(workspace.root, 'rgrc'));
    onTestFinished(() => vi.unstubAllEnvs());
    for (const query of ['--files', '$(x)', 'a.b'])
      expect(await workspace.call('search_files', { query })).toBe('a:1: --files $(x) a.b');
  });

  test.each([
    [{ query: '(', regex: true }, 'unclosed group'],
    [{ query: 'a\nb' }, 'one line'],
    [{ query: 'a', path: 'pipe' }, 'device, pipe or socket'],
    [{ query: 'a', path: 'none' }, 'does not exist'],
    [{ query: 'a', path: 'key' }, 'is private'],
  ])('says what is wrong with %j', async (search, message) => {
    await expect(openProject().call('search_files', search)).rejects.toThrow(message);
  });

  test('shows a match that comes late in a long line', async () => {
    const workspace = openWorkspace({
      a: `${'很长的段落。'.repeat(500)}年度预算是十万。${'尾'.repeat(900)}`,
      b: `${'x'.repeat(200_000)}预算`,
    });
    const [a, b] = (await workspace.call('search_files', { query: '预算' })).split('\n');
    expect(a).toMatch(/^a:1: ….{78}年度预算是十万。尾{200,300}…$/);
    expect(b).toMatch(/^b:1: x+… \[the match is far into this line\]$/);
  });

  test('shows only the start of a giant line, and nothing of a binary', async () => {
    const workspace = openWorkspace({ line: Buffer.alloc(10_000_000, 'needle '), binary: 'needle\0\x01\x02' });
    expect(await workspace.call('search_files', { query: 'needle' })).toMatch(/^line:1: needle .{0,400}$/);
  });
});

test('a crowded folder gives bounded results that say so', async () => {
  const workspace = openWorkspace(
    Object.fromEntries(Array.from({ length: 600 }, (_, at) => [`${at}${'n'.repeat(80)}`, 'needle'])),
  );
  for (const [name, input] of [
    ['list_dir', {}],
    ['find_files', { pattern: '*' }],
    ['search_files', { query: 'needle' }],
  ]) {
    const text = await workspace.call(name, input);
    expect(text.length).toBeLessThan(MAX_RESULT_LENGTH);
    expect(text).toMatch(/Narrow .*\]$/);
  }
});
