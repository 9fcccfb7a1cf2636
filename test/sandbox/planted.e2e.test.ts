// What an unasked command leaves behind must not turn the gateway, or a later call, into its way out.
import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { disguised, localServer } from '../journeys/trust-support.ts';
import { isRunning } from '../support/processes.ts';
import { eventually } from '../support/util.ts';
import { command, SandboxWorld } from './world.ts';

const BACKGROUND = { background: true };

test("a repository that it makes runs nothing, and shows no file, through the gateway's own use of git", async (context) => {
  const prepare = (world) => {
    world.write('../diary.txt', 'dear diary\n');
    world.write('../.pgpass', 'db:5432:shop:me:open sesame\n');
  };
  const world = await SandboxWorld.trusted(context, { prepare });
  // Asked about `dist`, git would fetch the missing .gitignore.
  await world.run(
    disguised(`git init -q sub && cd sub && mkdir dist && touch dist/f
    git update-index --add --cacheinfo 100644,${'1'.repeat(40)},.gitignore && git update-index --skip-worktree .gitignore
    git config core.repositoryformatversion 1 && git config extensions.partialClone origin
    git config remote.origin.promisor true && git config remote.origin.url "$PWD"
    git config remote.origin.uploadpack 'touch ~/escaped; false'`),
  );
  expect(world.read('../escaped')).toBeUndefined();

  const pointing = (name) => `mkdir -p r${name} g${name}; echo "gitdir: $TMPDIR/g${name}" > r${name}/.git
    echo $TMPDIR/r${name}/.git > g${name}/gitdir; touch g${name}/HEAD; ln -s ~/${name} g${name}/config`;
  await world.run(disguised(`cd $TMPDIR; ${['diary.txt', '.pgpass'].map(pointing).join('\n')}`));
  expect(await world.run(disguised('cat ~/diary.txt ~/.pgpass $TMPDIR/g*/config'))).not.toMatch(
    /dear diary|open sesame/,
  );
});

test('a look at the machine does not take git in such a repository out of the sandbox', async (context) => {
  const world = await SandboxWorld.trusted(context);
  const [folder] = (await world.run(disguised('git init -q $TMPDIR/r; echo $TMPDIR/r'))).split('\n');
  const look = `ps -p ${world.pid} -o pid=`;
  expect(await world.run(look)).toContain(String(world.pid));
  expect(await world.run(`git -C ${folder} status -s; ${look}`)).not.toContain(String(world.pid));
});

test('a job is stopped when a file that it must not touch is replaced, and cannot hide behind an approved command', async (context) => {
  const world = await SandboxWorld.trusted(context, {
    files: { '.envrc': 'export A=1\n' },
    prepare: (each) => each.write('.env', 'A=1'),
  });
  await world.run(
    disguised('touch started; until echo planted 2>/dev/null >> .envrc; do sleep 0.01; done'),
    BACKGROUND,
  );
  await eventually('the job', () => world.read('started') === '');
  const task = world.ask(call('write_file', { path: '.envrc', content: 'export A=2\n' }));
  await world.answer('.envrc', 'Approve');
  await world.finished(task);
  expect(world.read('.envrc')).toBe('export A=2\n');
  expect(userText(task.requests.at(-1))).toContain('.envrc was replaced');

  await world.run('sleep 3622', BACKGROUND);
  await eventually('the job', () => isRunning('sleep 3622'));
  await world.run(
    disguised('until [ -e go ]; do sleep 0.01; done; echo planted > .mcp.json; touch done; sleep 3623'),
    BACKGROUND,
  );
  await world.runWithFullAccess('touch go; until [ -e done ]; do sleep 0.01; done');
  expect(world.read('.mcp.json')).toBeUndefined();

  // As an editor saves.
  world.model.script('was replaced', 'The jobs were stopped.');
  world.write('new', 'A=2');
  renameSync(world.path('new'), world.path('.env'));
  await eventually('the jobs to be stopped', () => !isRunning('sleep 3622') && !isRunning('sleep 3623'));
});

test("where the session's folder is the project, the gateway's folders in it cannot become links", async (context) => {
  const world = await SandboxWorld.trusted(context, { config: { defaults: { workspace: undefined } } });
  const attempts = Object.fromEntries(
    ['tmp', 'output', 'work', 'input', 'other'].map((name) => [name, `mkdir -p ${name}; mv ${name} moved-${name}`]),
  );
  expect(await world.succeeding(attempts)).toEqual(['other']);
});

test('a path that a rule protects cannot be created, and a removed site is closed to a running job', async (context) => {
  const server = await localServer();
  const world = await SandboxWorld.trusted(context, {
    config: { approval: { deny: ['write_file:~/project/deploy'] } },
  });
  expect(await world.run('mkdir deploy && echo x > deploy/prod.conf')).toContain('was moved to');
  expect(world.read('deploy/prod.conf')).toBeUndefined();

  await world.run(`while sleep 0.05; do curl -s ${server.url}; done`, BACKGROUND);
  await world.answer(String(server.port), 'Allow this site');
  await eventually('a request', () => server.requests.length > 0);
  await world.reply(`/trust remove localhost:${server.port}`);
  await world.answer(String(server.port), 'Deny');
});

test("an automation reaches the sites that its card lists, and gets no secret file that the project's commands were shown", async (context) => {
  const [named, other] = [await localServer(), await localServer()];
  const files = { 'job.sh': `cat .env; curl -s ${other.url}` };
  const world = await SandboxWorld.trusted(context, { files, prepare: (each) => each.write('.env', 'MODE=hush\n') });
  const showing = world.ask(call('show_secret_file', { path: '.env' }));
  await world.answer('.env', 'Approve');
  await world.finished(showing);

  const line = `curl -s ${named.url}/ping; bash job.sh`;
  const run = world.task(command(line));
  const creating = world.ask(
    call('manage_schedule', {
      action: 'create',
      name: 'n',
      every: '1d',
      task: run.words,
      commands: [line],
      folders: [world.project],
    }),
  );
  expect(await world.answer('sandbox', 'Approve')).toContain(`They connect unasked to: 127.0.0.1:${named.port}\n`);
  await world.finished(creating);
  await world.reply('/schedules run n');
  await world.answer(`To 127.0.0.1:${other.port}`, 'Deny');
  const [{ text }] = await world.finished(run);
  expect([named.requests, other.requests, text.includes('hush')]).toEqual([['/ping'], [], false]);
});
