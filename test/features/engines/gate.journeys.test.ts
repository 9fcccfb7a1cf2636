import { expect, test } from 'vitest';
import { commitProject } from '../../journeys/trust-support.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { isRunning } from '../../support/processes.ts';
import { needsSandbox } from '../../support/programs.ts';
import { eventually } from '../../support/util.ts';
import { withEngine } from './support.ts';

const SECRET = 'SHOP_TOKEN=tok-8f3a9c1e5b7d2f604a1c\n';
const start = (options) => withEngine(InProcessWorld, options);
const press = async (world, text, label) => world.telegram.press(await world.card(text), label);

test('a read runs unasked, a command and an edit show their real content, and the task can be undone', async () => {
  const { world, agent, ask } = await start();
  world.write('a.txt', 'one\ntwo\n');
  const answered = ask(async (prompt) => {
    await prompt.bash('cat a.txt');
    prompt.say('I will change it.');
    await prompt.write('a.txt', 'one\nthree\n');
    await prompt.bash('echo made > b.txt');
  });
  const edit = await world.card('Write a file');
  expect(edit.text).toMatch(/-two\n\+three/);
  expect(agent.answers).toEqual(['allowed']);
  world.telegram.press(edit, 'Approve');
  await press(world, 'echo made > b.txt', 'Always allow');
  expect((await answered()).text).toContain('2 files, +2 −1');
  await world.telegram.sees('I will change it.');
  expect(agent.prompts[0].mode).toBe('default');
  expect(agent.prompts[0].session._meta.claudeCode.options.settings.permissions).toEqual({ ask: ['*'] });

  await world.reply('/undo');
  expect([world.read('a.txt'), world.read('b.txt')]).toEqual(['one\ntwo\n', undefined]);
  await ask((prompt) => prompt.bash('touch c.txt'))();
  expect([world.read('c.txt'), agent.peers.length]).toEqual(['', 1]);
});

test("rules and protected paths hold, and the policy's reason is given once a turn", async () => {
  const { world, agent } = await start({
    config: { defaults: { mode: 'full-auto' }, approval: { deny: ['run_bash:rm'] } },
  });
  const endsOnReject = (call) => async (prompt) =>
    (await call(prompt)).answer === 'rejected' ? 'cancelled' : undefined;
  agent.will(
    endsOnReject((prompt) => prompt.bash('rm a.txt')),
    endsOnReject((prompt) => prompt.write('.git/config', 'x')),
  );
  world.telegram.say('Tidy up.');
  await world.telegram.sees('is not allowed here');
  expect(agent.answers).toEqual(['rejected', 'rejected']);
  expect(agent.prompts.map(({ text }) => text.includes('run_bash:rm'))).toEqual([false, true]);
});

test("a denial's reason reaches the agent, and an edited command runs in place of the first", async () => {
  const { world, agent } = await start();
  agent.will(
    (prompt) => prompt.bash('touch first').then(() => prompt.cancelled),
    (prompt) => prompt.bash('touch second'),
    async (prompt) => {
      await prompt.bash(JSON.parse(/the command (".*")/.exec(prompt.text)[1]));
      prompt.say('Made it.');
    },
  );
  world.telegram.say('Make a file.');
  await world.card('touch first');
  world.telegram.say('deny: call it second');
  await press(world, 'touch second', 'Edit');
  await world.telegram.sees('touch second');
  const code = /\/edit (\w+)|\b([A-Z\d]{4})\b/.exec(
    (await world.card('touch second')).buttons
      .flat()
      .map((each) => each.callback_data)
      .join(' '),
  );
  world.telegram.say(`/edit ${code[1] ?? code[2]} touch third`);
  await press(world, 'touch third', 'Approve');
  await world.telegram.sees('Made it.');
  expect(agent.prompts[1].text).toContain('call it second');
  expect(['first', 'second', 'third'].map((name) => world.read(name))).toEqual([undefined, undefined, '']);
});

test('a request that waited behind a denied one is dropped with it', async () => {
  const { world, agent } = await start();
  agent.will(
    (prompt) => Promise.all([prompt.bash('touch first'), prompt.bash('touch second')]).then(() => prompt.cancelled),
    (prompt) => prompt.say('Leaving both.'),
  );
  world.telegram.say('Make two files.');
  await world.card('touch first');
  world.telegram.say('deny: not now');
  await world.telegram.sees('Leaving both.');
  expect([agent.answers, world.count('touch second')]).toEqual([['rejected', 'cancelled'], 0]);
});

test('a request that cannot be read asks in every mode, and so does a search over a secret file', async () => {
  const { world, agent, ask } = await start();
  world.write('.env', SECRET);
  const answered = ask(async (prompt) => {
    await prompt.bash('grep -r TOKEN .');
    await prompt.tool({ kind: 'search', name: 'Grep', rawInput: { pattern: 'TOKEN' } });
    await prompt.tool({ kind: 'search', name: 'Glob', rawInput: { pattern: '*.ts' } });
  });
  await press(world, 'grep -r', 'Deny');
  expect((await world.card('Search files')).text).toContain('.env');
  await press(world, 'Search files', 'Deny');
  await answered();
  expect(agent.answers).toEqual(['rejected', 'rejected', 'allowed']);

  await world.reply('/mode full-auto');
  ask((prompt) => prompt.tool({ kind: 'other', title: 'Launch', rawInput: { target: 'moon' } }));
  expect((await world.card('asks to use a tool')).text).toContain('moon');
});

test('in a trusted project its edits need no card, and its commands do', async (context) => {
  needsSandbox(context);
  const { world, ask } = await start({ prepare: (made) => commitProject(made, { 'a.txt': 'one\n' }) });
  await world.reply('/trust');
  ask(async (prompt) => {
    await prompt.write('a.txt', 'two\n');
    await prompt.bash('cat a.txt');
    await prompt.bash('npm test');
  });
  expect((await world.card()).text).toMatch(/npm test.*trust does not cover it/s);
  expect(world.read('a.txt')).toBe('two\n');
});

test('an agent that may read unasked sees no secret, credential or file of the gateway', async (context) => {
  needsSandbox(context);
  const files = {
    '.env': SECRET,
    '../other/.env': SECRET,
    '../.ssh/id_ed25519': SECRET,
    '../.aws/credentials': 'own-login\n',
    'a.txt': 'plain\n',
  };
  const prepare = (world) => Object.entries(files).map(([name, text]) => world.write(name, text));
  const { world, ask } = await start({ engine: { login: ['~/.aws'] }, prepare });
  let seen;
  await ask(async (prompt) => {
    seen = await prompt.bash(`cat ${Object.keys(files).join(' ')} ../.nodgate/config.json; echo new > b.txt`, {
      unasked: true,
    });
  })();
  expect(seen.output).toMatch(/own-login\nplain\n/);
  expect(seen.output).not.toMatch(/tok-8f3a|telegram/);
  // What it changed unasked is in the task's checkpoint too.
  await world.reply('/undo');
  expect(world.read('b.txt')).toBeUndefined();
});

test('a mode that the agent changes is put back, and a request that it withdraws voids its card', async () => {
  const { world, agent, ask } = await start();
  const answered = ask(async (prompt) => {
    prompt.session.mode = 'auto';
    prompt.update({ sessionUpdate: 'current_mode_update', currentModeId: 'auto' });
    await eventually('the mode', () => prompt.session.mode === 'default');
    await prompt.bash('touch a');
  });
  const card = await world.card('touch a');
  agent.peers[0].send({ method: '$/cancel_request', params: { requestId: agent.peers[0].lastId } });
  await answered();
  await eventually('the card to close', () => card.text.includes('Cancelled'));
  expect(world.read('a')).toBeUndefined();
});

test('/stop ends a command that the agent would let run, and the session goes on', async () => {
  const { world, agent, ask } = await start({ config: { defaults: { mode: 'full-auto' } } });
  const sleep = `sleep 600.${process.pid}`;
  ask((prompt) => prompt.bash(sleep));
  await eventually('the command', () => isRunning(sleep));
  await world.reply('/stop');
  await eventually('its end', () => !isRunning(sleep));
  await ask()();
  expect(agent.prompts[1]).toMatchObject({ session: agent.prompts[0].session, mode: 'default' });
  expect(agent.prompts[1].text).toContain('stopped the previous task');
});

test.for([
  ['the same call runs once', ['echo x >> log', 'echo x >> log'], 'x\n'],
  ['another call gets a card of its own', ['echo y >> log'], undefined],
])('a card outlives a restart: %s', async ([, again, expected]) => {
  const { world, agent, ask } = await start();
  ask((prompt) => prompt.bash('echo x >> log'));
  const card = await world.card('echo x');
  await world.restart('SIGTERM');
  await eventually('the agent to end', () => agent.peers[0].isGone);
  agent.will(async (prompt) => {
    for (const command of again) await prompt.bash(command);
  });
  world.telegram.press(card, 'Approve');
  await eventually('a new card', () => world.cards.find((each) => each !== card && each.text.includes(again.at(-1))));
  expect(agent.prompts[1]).toMatchObject({
    session: agent.prompts[0].session,
    mode: 'default',
    text: expect.stringContaining('echo x >> log'),
  });
  expect(agent.prompts[1].text).not.toContain('Do it.');
  expect(world.read('log')).toBe(expected);
});
