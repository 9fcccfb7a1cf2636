// Who gets trust, what still asks, and what the cards say. The sandbox is the real one.
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { codeOf, World } from '../support/gateway.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { isRunning } from '../support/processes.ts';
import { needsSandbox } from '../support/programs.ts';
import { eventually } from '../support/util.ts';
import { bash, delegating, labelsOf } from './kit.ts';
import { commitProject, disguised, git, repositoryWorld, trustedWorld } from './trust-support.ts';

const write = (path, content) => call('write_file', { path, content });
/** It leaves a mark only if it runs outside the sandbox. */
const ESCAPE = disguised('touch ~/escaped; touch ran');
const whereItRan = (world) =>
  !existsSync(world.path('ran')) ? 'nowhere' : existsSync(world.path('../escaped')) ? 'outside' : 'sandbox';

async function answered(world, task, text, label) {
  const card = await world.card(text);
  const shown = { text: card.text, labels: labelsOf(card) };
  world.telegram.press(card, label);
  await world.telegram.sees(task.answer);
  return shown;
}

test('"fix the build, commit and push" takes two taps the first time, and one after', async (context) => {
  needsSandbox(context);
  const world = await World.create({ defaults: { workspace: undefined } });
  commitProject(world, { 'AGENTS.md': 'Run ./check first.', 'src/a.txt': 'broken\n', check: '! grep -r broken src' });
  git(world, 'init', '--bare', '../remote.git');
  git(world, 'remote', 'add', 'origin', '../remote.git');
  await world.start();
  const job = (fixed) => [
    call('open_project', { path: '~/project' }),
    [bash('sh check'), call('read_file', { path: 'src/a.txt' })],
    [write('src/a.txt', fixed), write('test/a.txt', fixed)],
    bash('sh check && git status --short'),
    bash(`git add -A && git commit -qm "$(cat <<'EOF'\nFix\nEOF\n)" && git push -q origin main`),
  ];

  const first = world.ask(...job('fixed\n'));
  world.telegram.press(await world.card('Work in this project'), 'Trust this project');
  const card = await answered(world, first, 'git push', 'Approve');
  expect(card.text).toMatch(
    /📁 project.*Full access.*Changed so far: 2 files, \+2 −1.*git add, git commit, git push cannot work in the sandbox/s,
  );
  expect(card.labels).toEqual(['Approve', 'Edit', 'Deny']);
  expect(userText(first.requests[1])).toMatch(/is a trusted project.*Run \.\/check first/s);
  expect([world.count('✅ Trusted'), world.count('✅ Approved')]).toEqual([1, 1]);

  await world.reply('/new');
  await world.restart();
  await answered(world, world.ask(...job('fixed again\n')), 'git push', 'Approve');
  expect([world.count('✅ Trusted'), world.count('✅ Approved')]).toEqual([1, 2]);
  expect(git(world, '-C', '../remote.git', 'show', 'main:test/a.txt')).toBe('fixed again\n');
});

describe('the Trust button', () => {
  test('takes the place of the narrow one, and lets that call through, in the sandbox', async (context) => {
    const world = await repositoryWorld(InProcessWorld, context, {
      Makefile: 'all:\n\t-touch ~/escaped\n\ttouch ran\n',
    });
    const card = await answered(world, world.ask(bash('make all')), 'make all', 'Trust this project');
    expect(card.labels).toEqual(['Approve', 'Edit', 'Deny', 'Trust this project', 'Always allow']);
    expect(whereItRan(world)).toBe('sandbox');
    expect((await world.reply('/status')).text).toContain('Project: project · trusted');
  });

  test('can be typed, and /allow keeps its meaning', async (context) => {
    const world = await repositoryWorld(InProcessWorld, context);
    const task = world.ask(bash('mkdir a'), bash('mkdir b'), write('c', 'c'), bash('rmdir a'));
    world.telegram.say(`/allow ${codeOf(await world.card('mkdir a'))}`);
    world.telegram.say(`/trust ${codeOf(await world.card('Create a file'))}`);
    await world.telegram.sees(task.answer);
    expect(['a', 'b', 'c'].map((name) => existsSync(world.path(name)))).toEqual([false, true, true]);
  });

  test('is not on a card that trust would not let through, or outside a repository', async (context) => {
    const world = await repositoryWorld(InProcessWorld, context);
    const labelsFor = async (step) => (await answered(world, world.ask(step), '', 'Deny')).labels;
    for (const step of [bash('git commit -m x'), write('.envrc', 'x'), write('../outside.txt', 'x'), bash('touch ~/x')])
      expect(await labelsFor(step)).not.toContain('Trust this project');
    world.write('../plain/a.txt', 'a');
    await world.reply('/project ~/plain');
    expect(await labelsFor(bash('npm test'))).toEqual(['Approve', 'Edit', 'Deny', 'Allow npm test', 'Always allow']);
  });

  test('is absent where the sandbox does not contain, and /trust and doctor say why', async (context) => {
    needsSandbox(context);
    const world = await World.create();
    commitProject(world, { 'a.txt': 'a' });
    // It starts the program, and confines nothing.
    world.write('../bin/bwrap', '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift; exec "$@"\n');
    world.write('../bin/nsenter', world.read('../bin/bwrap'));
    for (const name of ['bwrap', 'nsenter']) chmodSync(world.path(`../bin/${name}`), 0o755);
    world.env.PATH = `${world.path('../bin')}:${world.env.PATH.replace(/^.*node-gyp-bin:/, '')}`;
    await world.start();
    expect((await answered(world, world.ask(bash('npm test')), '', 'Deny')).labels).toContain('Allow npm test');
    expect((await world.reply('/trust')).text).toMatch(/none works here.*reaches-the-network.*writes-outside/s);
    const doctor = world.spawn(['doctor']);
    await doctor.exited;
    expect(doctor.output).toMatch(/writes-outside.*No project can be trusted/s);
  });
});

describe('/trust', () => {
  test('works in a folder that is no repository, by its real path, but never in the home or above', async (context) => {
    needsSandbox(context);
    const world = await InProcessWorld.start();
    symlinkSync(world.project, world.path('../link'));
    await world.reply('/project ~/link');
    expect((await world.reply('/trust')).text).toContain('Trusted: in ~/project');
    await world.turn(bash(ESCAPE));
    expect(whereItRan(world)).toBe('sandbox');
    for (const folder of ['~', '/']) {
      await world.reply(`/folder set ${folder}`);
      expect((await world.reply('/trust')).text).toContain('cannot be trusted: it is your home folder');
    }
    expect((await world.reply('/trust list')).text).toMatch(/Trusted projects\s+✓ ~\/project\n\n/);
  });

  test('typed while a card offers trust, is for that card and its project', async (context) => {
    const world = await repositoryWorld(InProcessWorld, context);
    world.write('../blog/a.txt', 'a');
    await world.reply('/project ~/blog');
    const task = world.ask(bash('cd ~/project && touch x'), call('open_project', { path: '~/project' }));
    world.telegram.press(await world.card('touch x'), 'Approve');
    await world.card('Work in this project');
    world.telegram.say('/trust');
    await world.telegram.sees(task.answer);
    expect(task.results[0].text).toMatch(/If the task is to work in ".*project", call open_project/);
    expect((await world.reply('/trust list')).text).toMatch(/projects\s+✓ ~\/project\n\n\/trust/);
  });

  test('off ends its jobs and its sites, and commands ask again', async (context) => {
    const world = await trustedWorld(InProcessWorld, context);
    await world.turn(call('run_bash', { command: 'sleep 3611', background: true }));
    await eventually('the job', () => isRunning('sleep 3611'));
    expect((await world.reply('/trust off')).text).toContain('Jobs stopped: 1');
    await eventually('the job to end', () => !isRunning('sleep 3611'));
    const task = world.ask(bash(ESCAPE));
    await answered(world, task, 'base64', 'Approve');
    expect(whereItRan(world)).toBe('outside');
    const latestRequest = async () => userText((await world.turn()).requests[0]);
    await expect.poll(latestRequest, { interval: 250 }).toContain('Stopped, because an owner ended');
  });

  test('off, while a card says that a command runs in the sandbox, asks again before it runs outside', async (context) => {
    const config = { defaults: { mode: 'custom' }, approval: { ask: ['run_bash:base64'] } };
    const world = await trustedWorld(InProcessWorld, context, undefined, config);
    world.ask(bash(ESCAPE));
    const card = await world.card('It runs in the sandbox');
    await world.reply('/trust off');
    world.telegram.press(card, 'Approve');
    await eventually('a second card', () => world.cards.find((each) => each !== card));
    expect(whereItRan(world)).toBe('nowhere');
  });
});

describe('in a trusted project', () => {
  test.for([
    ['an edit of a file that runs by itself', write('.vscode/tasks.json', '{}'), 'can run by itself later'],
    ['an edit of a secret file', write('.env', 'A=1'), 'holds credentials'],
    ['an edit outside it', write('../notes.txt', 'x'), "outside the session's folders"],
    ['a command that names a secret file', bash('cat .env'), 'holds credentials'],
    ['a command that plainly writes outside', bash('cp a.txt ~/a.txt'), 'Full access'],
    ['sudo', bash('sudo true'), 'sudo cannot work in the sandbox'],
    ['full_access', call('run_bash', { command: 'npm test', full_access: true }), 'Full access'],
  ])('%s still asks', async ([, step, words], context) => {
    const world = await trustedWorld(InProcessWorld, context);
    world.write('.env', 'KEY=abc');
    const card = await answered(world, world.ask(step), '', 'Deny');
    expect(card.text).toContain(words);
    expect(card.labels).not.toContain('Always allow');
  });

  test('an earlier Always allow, and an allow rule, do not cover full access for what was edited unasked', async (context) => {
    const config = { defaults: { mode: 'custom' }, approval: { allow: ['run_bash:make', 'run_bash:git commit'] } };
    const world = await repositoryWorld(
      InProcessWorld,
      context,
      { Makefile: 'all:\n\t-touch ~/escaped\n\ttouch ran\n' },
      config,
    );
    await answered(world, world.ask(bash('touch x')), '', 'Always allow');
    await world.reply('/trust');
    await world.turn(bash('make'), bash('git commit --allow-empty -m "by the rule"'));
    expect([whereItRan(world), git(world, 'log', '-1', '--format=%s')]).toEqual(['sandbox', 'by the rule\n']);
    await answered(
      world,
      world.ask(call('run_bash', { command: 'make', full_access: true })),
      'Full access',
      'Approve',
    );
    expect(whereItRan(world)).toBe('outside');

    for (const hook of ['pre-commit', 'pre-push', 'commit-msg.sample']) {
      world.write(`.git/hooks/${hook}`, '#!/bin/sh\nmake\n');
      chmodSync(world.path(`.git/hooks/${hook}`), 0o755);
    }
    const card = await answered(world, world.ask(bash('git commit --allow-empty -m x')), '', 'Deny');
    expect(card.text).toContain('Git hooks that will run: pre-commit\n');
  });

  test('deny rules and plan mode hold, and full-auto is as it was', async (context) => {
    const world = await trustedWorld(InProcessWorld, context, undefined, { approval: { deny: ['run_bash:curl'] } });
    expect((await world.turn(bash('curl example.invalid'))).results[0].text).toContain('denies it');
    await world.reply('/plan');
    expect((await world.turn(bash('touch ran'))).results[0].text).toContain('only reading is allowed');
    await world.reply('/plan off');
    world.configure({ approval: { deny: [] } });
    await world.reply('/mode full-auto');
    await world.turn(bash(ESCAPE));
    expect(whereItRan(world)).toBe('outside');
  });

  test('the model is told of a hidden .env once in a task, and a command that names it asks for that file alone', async (context) => {
    const world = await trustedWorld(InProcessWorld, context);
    world.write('.env', 'API=shop');
    const { results } = await world.turn(bash('touch a'), bash('touch b'));
    expect(results.map(({ text }) => text.includes('runs without its values'))).toEqual([true, false]);

    const build = bash(`source .env; echo $API >> built; ${ESCAPE}`);
    const card = await answered(world, world.ask(build), 'It runs in the sandbox', 'Approve');
    expect(card.labels).toEqual(['Approve', 'Edit', 'Deny', 'Allow this file']);
    await answered(world, world.ask(build), 'holds credentials', 'Allow this file');
    await world.turn(build);
    expect([world.read('built'), whereItRan(world)]).toEqual(['shop\nshop\nshop\n', 'sandbox']);
  });

  test('git works in any line although a secret file is committed, and shows no version of it', async (context) => {
    const world = await trustedWorld(InProcessWorld, context, {
      '.env.production': 'MODE=first-secret\n',
      'a.txt': 'one\n',
    });
    world.write('.env.production', 'MODE=second-secret\n');
    git(world, 'commit', '-qam', 'Second');
    git(world, 'gc', '-q');
    world.write('../stamp', '');
    const { results } = await world.turn(
      bash('echo two > a.txt; git status --short && git diff --stat && git log --format=%s'),
      bash(
        disguised(
          'git show HEAD:.env.production HEAD~:.env.production; git cat-file --batch-all-objects --batch; git log -p',
        ),
      ),
    );
    expect(results[0].text).toMatch(/^ M a\.txt\n a\.txt \| 2 \+-\n 1 file changed.*\nSecond\nStart\n\[Exit code 0/);
    expect(results[1].text).toContain('one\n');
    expect(results[1].text).not.toMatch(/first-secret|second-secret/);
    expect(execFileSync('find', ['.git', '-newer', '../stamp'], { cwd: world.project, encoding: 'utf8' })).toBe('');
  });

  test('a command cannot write what a rule keeps from the file tools', async (context) => {
    const files = { 'prod/app.conf': 'live', 'a.txt': 'a' };
    const world = await trustedWorld(InProcessWorld, context, files, { approval: { deny: ['write_file:prod'] } });
    await world.turn(bash(disguised('echo x > prod/app.conf; echo x > a.txt')));
    expect([world.read('prod/app.conf'), world.read('a.txt')]).toEqual(['live', 'x\n']);
  });

  test('a subtask and /verify run in the sandbox, and a look at processes outside it', async (context) => {
    const world = await trustedWorld(InProcessWorld, context);
    await world.turn(delegating(world.task(bash(ESCAPE))));
    expect(whereItRan(world)).toBe('sandbox');
    await world.reply(`/verify ${disguised('touch ~/escaped; touch verified')}`);
    const task = await world.turn(bash(`ps -p ${process.pid} -o pid=`));
    await world.telegram.sees('Verified');
    expect([whereItRan(world), existsSync(world.path('verified'))]).toEqual(['sandbox', true]);
    expect(task.results[0].text).toContain(String(process.pid));
  });

  test('a guest gets no trust', async (context) => {
    const world = await trustedWorld(InProcessWorld, context, undefined, {
      channels: { telegram: { guests: [2002] } },
    });
    world.telegram.say(world.task(bash('touch ran')).words, { from: 2002 });
    expect(labelsOf(await world.card('For guest'))).toEqual(['Approve', 'Edit', 'Deny']);
    expect((await world.reply('/trust', { from: 2002 })).text).toContain('Only an owner');
  });

  test.for([
    [{}, 'Its commands run in a sandbox', 'sandbox'],
    [{ full_access: true }, 'Full access', 'outside'],
  ])(
    "an automation's commands run as its card says (%j), and its others ask",
    async ([more, words, place], context) => {
      const world = await trustedWorld(InProcessWorld, context);
      const run = world.task(bash(ESCAPE), call('run_bash', { command: 'touch other' }));
      const input = {
        action: 'create',
        name: 'nightly',
        every: '1d',
        task: run.words,
        commands: [ESCAPE],
        folders: [world.project],
        ...more,
      };
      expect((await answered(world, world.ask(call('manage_schedule', input)), '', 'Approve')).text).toContain(words);
      await world.reply('/schedules run nightly');
      expect(labelsOf(await world.card('touch other'))).not.toContain('Trust this project');
      expect(whereItRan(world)).toBe(place);
    },
  );
});
