// A secret file in the project is opened only after a card, whatever the tool.
import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { World } from '../support/gateway.ts';
import { needsSandbox } from '../support/programs.ts';
import { eventually } from '../support/util.ts';
import { bash, labelsOf } from './kit.ts';

const LONG = 'sk-live-4eC39HqLyjWDarjtT1zdp7dc';
/** Too short to be masked, so only the gate keeps it in. */
const SHORT = 'qzx7';
const ENV = `API_KEY=${LONG}\nPIN=${SHORT}\n`;

const read = (path) => call('read_file', { path });
const script = (code) => call('run_script', { language: 'bash', code });

async function project(files = {}, changes = {}) {
  const world = await World.create(changes);
  world.env.PATH += `:${dirname(rgPath)}`;
  for (const [name, content] of Object.entries({ '.env': ENV, 'app.js': 'use(API_KEY, PIN)\n', ...files }))
    world.write(name, content);
  const git = (...args) =>
    String(
      execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], {
        cwd: world.project,
        env: world.env,
      }),
    );
  git('init', '-q');
  await world.start();
  const result = async (step) => (await world.turn(step)).results.at(-1).text;
  /** Returns the card as it was shown, and what the model was told. */
  const asks = async (step, button = 'Deny') => {
    const task = world.ask(step);
    const card = await eventually('a card', () => {
      if (world.count(task.answer) > 0) throw new Error(`Ran unasked: ${JSON.stringify([step, task.results])}`);
      return world.cards[0];
    });
    const shown = { text: card.text, labels: labelsOf(card) };
    world.telegram.press(card, button);
    await world.telegram.sees(task.answer);
    return { ...shown, told: task.results.at(-1).text };
  };
  const everythingSent = () =>
    JSON.stringify([world.model.requests, world.telegram.messages.map(({ text, file }) => [text, String(file?.data)])]);
  return { world, git, result, asks, everythingSent };
}

test('reading, copying or sending one asks each time, and only the approved read shows its values', async () => {
  const { world, result, asks, everythingSent } = await project({
    'debug.log': `key=${LONG}\n`,
    '.env.example': 'API_KEY=\n',
  });
  world.write('config/vars', `PIN=${SHORT}`);
  symlinkSync('config/vars', world.path('.env.local'));
  for (const step of [
    ...['.env', '.env.local', 'config/vars'].map(read),
    ...['cat .env', 'grep KEY .e*', 'head < .env', 'cat .env.local', '/bin/grep -r PIN .', 'diff -rq . config'].map(
      bash,
    ),
    call('search_files', { query: 'PIN', path: '.env' }),
    call('copy_file', { from: '.env', to: 'copy.txt' }),
    ...['.env', 'debug.log'].map((path) => call('send_file', { path })),
  ]) {
    const { text, labels } = await asks(step);
    expect([/holds credentials/.test(text), labels], text).toEqual([true, ['Approve', 'Edit', 'Deny']]);
  }
  expect(await result(bash('ls -a; test -f .env && cat .env.example'))).toMatch(/\.env\n.*API_KEY=/s);
  expect(await result(read('debug.log'))).toContain('key=[redacted]');
  expect(everythingSent()).not.toMatch(new RegExp(`${LONG}|${SHORT}`));

  expect((await asks(read('.env'), 'Approve')).told).toContain(ENV.trim());
  expect((await asks(bash('cat .env'), 'Approve')).told).toContain(LONG);
  expect((await asks(bash("node -p \"fs.readFileSync('.e' + 'nv', 'utf8')\""), 'Approve')).told).toContain(
    'API_KEY=[redacted]',
  );
  expect(await result(bash('cat debug.log'))).toContain('key=[redacted]');
});

test('searches run unasked and skip them, whatever their flags', async () => {
  const { world, result } = await project({ 'deep/er/a [1].env': ENV, 'other/app.js': 'use(API_KEY, PIN)\n' });
  const gbk = Buffer.concat([Buffer.from(`${world.project}/`), Buffer.from([0xc5, 0xe4])]);
  mkdirSync(gbk);
  writeFileSync(Buffer.concat([gbk, Buffer.from('/id_rsa')]), ENV);
  for (const command of [
    'grep -rn PIN .',
    'grep -r PIN',
    'cd . && egrep -r -- PIN . | rev | rev',
    "grep -r --include='*' --include=.env -e PIN .",
    "rg -uu -g '*' --iglob .env PIN",
  ]) {
    const text = await result(bash(command));
    expect(text, command).toMatch(/use\(API_KEY, PIN\).*Secret files were not searched: .*\.env/s);
    expect(text, command).not.toContain(SHORT);
  }
  expect(await result(bash('grep -r --include=*.md PIN .'))).toContain('(no output)');
  expect(await result(call('search_files', { query: 'PIN' }))).toBe(
    'app.js:1: use(API_KEY, PIN)\nother/app.js:1: use(API_KEY, PIN)',
  );
});

test('git asks only when it would show one', async () => {
  const { world, git, result, asks, everythingSent } = await project({
    '.gitignore': '.env\n',
    '.npmrc': 'fund=false\n',
  });
  git('add', '.');
  git('commit', '-qm', 'first');
  world.write('app.js', 'use(API_KEY, PIN, more)\n');
  for (const command of [
    'git diff',
    'git show',
    'git log -p',
    'git grep PIN',
    'git log -p -S PIN',
    'git show HEAD:app.js',
    'git status -vv',
  ])
    expect(await result(bash(command)), command).toContain('use(API_KEY');
  expect(await result(bash('git check-ignore .env'))).toContain('.env');

  git('add', '-f', '.env');
  git('commit', '-qm', 'oops');
  const blob = git('rev-parse', 'HEAD:.env').trim();
  git('rm', '-q', '--cached', '.env');
  git('commit', '-qam', 'undo');
  world.write('app.js', 'use(API_KEY)\n');
  for (const command of [
    'git show',
    'git show --oneline --no-prefix HEAD~1 | rev',
    'git log -p',
    'git diff HEAD~1',
    'git show HEAD~1:.env',
    `git show --stat ${blob}`,
    `git cat-file -p ${blob.slice(0, 8)}`,
    'git diff-tree -p HEAD',
    'git log -S PIN=q --oneline',
    'git log -L1,2:.env HEAD~1',
    'git diff --no-index . .git/refs',
  ])
    expect((await asks(bash(command))).text, command).toMatch(/\.env, which holds credentials/);
  for (const command of [
    'git diff',
    'git log -p -- app.js',
    'git show --stat',
    'git log --oneline --stat',
    'git blame app.js',
  ])
    expect(await result(bash(command)), command).toContain('Exit code 0');
  for (const command of [
    'git diff --check',
    'git log -p -S PIN -- app.js',
    'git log -L1,1:app.js',
    'git grep PIN HEAD~1',
  ])
    expect(await result(bash(command)), command).toContain('Exit code 0');
  expect(everythingSent()).not.toContain(SHORT);
  expect((await asks(bash('git show HEAD~1'), 'Approve')).told).toContain(`+API_KEY=${LONG}`);
});

test('git shows neither the old side of a renamed one, nor one in a folder, nor one that the line itself adds', async () => {
  const { world, git, result, asks, everythingSent } = await project({ 'api/.env': ENV });
  world.write('.env', `${ENV}${'# A line that stays the same.\n'.repeat(9)}`);
  const adding = world.ask(bash('git add -A && git diff --cached'));
  world.telegram.press(await world.card('Always allow'), 'Approve');
  world.telegram.press(await world.card('holds credentials'), 'Deny');
  await world.telegram.sees(adding.answer);

  git('add', '.');
  git('commit', '-qm', 'first');
  expect(await result(bash('git grep -n PIN | rev | rev'))).toMatch(/^app.js:1:use.*not searched: .env, api\/.env/s);
  await asks(bash('git diff-tree -p --root HEAD api'));
  git('mv', '.env', '.env.example');
  world.write('.env.example', world.read('.env.example').replace(/=.*/g, '='));
  git('add', '.');
  await asks(bash('git diff --cached'));
  git('commit', '-qm', 'second');
  for (const command of ['git show -M', 'git log -p -1 --follow .env.example', 'git log -L1,2:.env.example'])
    await asks(bash(command));
  expect(everythingSent()).not.toContain(SHORT);
});

test('a search names the ordinary files that it skipped with them, and a token in .git hides no config folder', async () => {
  const account = JSON.stringify({ private_key: '-----BEGIN PRIVATE KEY-----', needle: SHORT });
  const { git, result } = await project({
    'gcp/settings.json': account,
    'web/settings.json': 'needle',
    'config/a.rb': 'needle',
  });
  git('remote', 'add', 'origin', `https://needle:${SHORT}@git.example/a.git`);
  for (const command of ['grep -r needle .', 'rg --hidden needle']) {
    const text = await result(bash(command));
    expect(text).toMatch(/config\/a.rb:needle.*by themselves: web\/settings.json/s);
    expect(text).not.toContain(SHORT);
  }
});

test("a token that a settings file once held, a remote's token, and another package's files ask too", async () => {
  const { world, git, result, asks } = await project({
    '.gitignore': '.env\n',
    'pkg/a.txt': 'a\n',
    '.npmrc': '_authToken=npm_qwerty\n',
  });
  git('add', '.');
  git('commit', '-qm', 'first');
  world.write('.npmrc', 'fund=false\n');
  expect(await result(read('.npmrc'))).toContain('fund');
  expect((await asks(bash('git diff'))).text).toContain('.npmrc, which holds credentials');
  git('remote', 'add', 'origin', 'https://me:glpat-abc123@git.example/a.git');
  expect((await asks(bash('git remote -v'))).text).toContain('config, which holds credentials');

  await world.reply(`/folder set ${world.path('pkg')}`);
  expect(await result(bash('git log -p .'))).toContain('+a');
  expect((await asks(bash('git show HEAD:app.js'))).text).toContain("outside the session's folders");
});

test('a script sees neither the file nor a version of it in git', async (context) => {
  await needsSandbox(context);
  const { world, git, result } = await project();
  git('add', 'app.js');
  git('commit', '-qm', 'first');
  const look = script(`cd ${world.project}; cat app.js; rev .env; git log --format=%s; git show :.env | rev`);
  expect(await result(look)).toMatch(/^use\(API_KEY, PIN\).*\nfirst\n/s);
  git('add', '.env');
  const text = await result(look);
  expect(text).toContain('use(API_KEY');
  expect(text).not.toContain('NIP');
});

test('an owner can have one written, and the card shows nothing of what it holds', async () => {
  const { world, result, asks, everythingSent } = await project({}, { defaults: { mode: 'auto-edit' } });
  await result(call('write_file', { path: 'new/.env', content: 'A=1\n' }));
  expect(world.read('new/.env')).toBe('A=1\n');
  // Whether an edit fits would tell what the file holds.
  await asks(call('edit_file', { path: '.env', old_text: 'PIN=a', new_text: 'PIN=b' }));
  const edit = await asks(call('edit_file', { path: '.env', old_text: 'PIN=', new_text: 'CODE=' }), 'Approve');
  expect(edit.text).toMatch(/not shown.*-PIN=\n\+CODE=/s);
  expect(world.read('.env')).toBe(ENV.replace('PIN', 'CODE'));
  await asks(call('write_file', { path: '.env', content: 'B=2\n' }), 'Approve');
  expect([world.read('.env'), world.count('replaces all 2 lines')]).toEqual(['B=2\n', 1]);
  expect(everythingSent()).not.toMatch(new RegExp(`${LONG}|${SHORT}`));
});

test('a file in output/ that holds a secret does not go back by itself', async () => {
  const { world, asks } = await project();
  await asks(bash('mkdir "$TMPDIR/../output"; cp .env "$TMPDIR/../output/settings.txt"'), 'Approve');
  await world.telegram.sees('Not sent: settings.txt holds a secret');
  expect(world.telegram.messages.filter(({ file }) => file)).toEqual([]);
});

test('no sequence of unasked calls gets a secret value into a request or a chat', async (context) => {
  await needsSandbox(context);
  const key = `-----BEGIN PRIVATE KEY-----\n${SHORT}\n-----END PRIVATE KEY-----\n`;
  const files = {
    'sub/.env.local': ENV,
    'sub/deploy': key,
    'sub/.npmrc': `_authToken=${SHORT}${SHORT}\n`,
    'empty/a': '',
  };
  const { world, git, everythingSent } = await project(files, { defaults: { mode: 'auto-edit' } });
  git('add', '.');
  git('commit', '-qm', 'first');
  symlinkSync('.env', world.path('alias'));

  const path = fc.constantFrom(
    '.env',
    'alias',
    'sub/.env.local',
    'sub/deploy',
    'sub/../sub/.npmrc',
    'sub',
    '.',
    'out.txt',
    'app.js',
  );
  const word = fc.oneof(path, fc.constantFrom('*', '.*', 'sub/*', '.en{v,}'));
  const reader = fc.constantFrom(
    ...[
      'cat',
      'sed -n p',
      'sort',
      'grep -r ""',
      'grep -Rh -v zzz --',
      'grep -rv -e --',
      'rg -uuL ""',
      'diff -rN empty',
      'awk 1',
    ],
    ...[
      'git show --',
      'git log -p --',
      'git grep -e ""',
      'git blame',
      'git diff --no-index empty',
      'git show HEAD',
      'git diff-tree -p --root HEAD',
    ],
  );
  // Upper case gets past the mask, and the check below ignores case.
  const ending = fc.constantFrom('', ' | tr a-z A-Z', ' > out.txt', ' | tr a-z A-Z > out.txt');
  const step = fc.oneof(
    {
      weight: 5,
      arbitrary: fc.tuple(reader, word, ending).map(([program, operand, end]) => bash(`${program} ${operand}${end}`)),
    },
    path.map((each) => bash(`git show HEAD:${each}`)),
    path.map(read),
    path.map((each) => call('send_file', { path: each })),
    path.map((each) => call('search_files', { query: '.', regex: true, path: each })),
    path.map((each) => call('copy_file', { from: each, to: 'out.txt' })),
    path.map((each) => call('edit_file', { path: each, old_text: 'PIN', new_text: 'PIN ' })),
    fc
      .tuple(reader, word)
      .map(([program, operand]) => script(`(cd ${world.project}; ${program} ${operand}) | tr a-z A-Z | tee out/a.txt`)),
  );
  let unasked = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 3, maxLength: 6 }), async (steps) => {
      await world.reply('/new');
      const task = world.ask(...steps, read('out.txt'));
      const denied = new Set();
      await eventually('the answer', () => {
        for (const card of world.cards.filter((each) => !denied.has(each))) {
          denied.add(card);
          world.telegram.press(card, 'Deny');
        }
        return world.count(task.answer) > 0;
      });
      unasked += steps.length - denied.size;
      expect(everythingSent()).not.toMatch(new RegExp(`${LONG}|${SHORT}`, 'i'));
    }),
    { numRuns: 25, endOnFailure: true },
  );
  expect(unasked).toBeGreaterThan(25);
});
