import { once } from 'node:events';
import { readdirSync, rmSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { bash, FULL_AUTO } from '../journeys/kit.ts';
import { Desk } from '../support/console.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { eventually, listen } from '../support/util.ts';

async function begin(changes) {
  const world = await InProcessWorld.start(changes);
  return { world, desk: await Desk.at(world) };
}

test('it wants its token, its host and its origin, and keeps the token out of the log and the chat', async () => {
  const { world, desk } = await begin();
  const ask = async (path, headers) => (await once(get(desk.url, { path, headers }), 'response'))[0].resume();
  const authorization = `Bearer ${desk.token}`;
  const cases = [
    ['/api/overview', { authorization }, 200],
    ['/api/overview', {}, 401],
    ['/api/sign-in', {}, 401],
    ['/api/proof?challenge=1', {}, 200],
    ['/api/proof?challenge=1', { origin: 'http://example.test' }, 403],
    ['/api/overview', { authorization: `${authorization}0` }, 401],
    ['/api/overview', { authorization, host: 'example.test' }, 403],
    ['/api/overview', { authorization, origin: 'http://example.test' }, 403],
    ['/', { host: 'example.test' }, 403],
    ['/../cli/main.js', {}, 404],
    ['/..%2fcli/main.js', {}, 404],
    ['/api/constructor', { authorization }, 404],
  ];
  for (const [path, headers, status] of cases) {
    const response = await ask(path, headers);
    expect(response.statusCode, `${path} ${Object.keys(headers)}`).toBe(status);
    expect(response.headers['content-security-policy']).toMatch(/^default-src 'none'/);
  }

  const refusalOf = async (socket) => (await once(socket, 'error'))[0].message.slice(-3);
  expect(await refusalOf(desk.changes('wrong'))).toBe('401');
  expect(await refusalOf(desk.changes(desk.token, { origin: 'http://example.test' }))).toBe('403');

  const task = world.task();
  const secrets = [desk.token, ...Object.values(await desk.get('sign-in'))];
  await desk.sees((await desk.say(`${secrets.join(' ')} ${task.words}`)).session, task.answer);
  const logs = readdirSync(join(world.home, 'logs')).map((name) => world.read(join(world.home, 'logs', name)));
  for (const secret of secrets) expect(JSON.stringify([logs, world.log, task.requests])).not.toContain(secret);
  expect(world.log).not.toContain('/pair');
  rmSync(join(world.home, 'console-token'));
  desk.language = 'zh';
  expect(await desk.refusal('overview')).toMatch(/^401 令牌/);
  expect(world.log.match(/Console: http/g)).toHaveLength(2);
  await world.kill('SIGTERM');
  expect(world.read(join(world.home, 'console-address'))).toBeUndefined();
});

test('bad requests are refused with their cause, and leave nothing behind', async () => {
  const { desk } = await begin();
  const cases = [
    ['say', '{', /^400 The body must be JSON/],
    ['say', { text: 'hi' }, /^400 .*id/],
    ['say', { id: '1', text: ' ' }, /^400 Write something/],
    ['say', { id: '1', text: 'hi', session: 'none' }, /^404 There is no session/],
    ['say', { id: '1', text: 'hi', files: ['../config.json'] }, /^400 That file/],
    ['say', { id: '1', text: 'x'.repeat(2e6) }, /^413/],
    ['say', { id: '1', text: 'hi', files: Array(21).fill('a') }, /^400 Attachments: too many. Use at most 20.$/],
    ['press', { id: '1', command: 'hi' }, /^400 .*command/],
    ['uploads', 'x', /^400 Give the file a name/],
  ];
  for (const [path, body, refusal] of cases) expect(await desk.refusal(path, 'POST', body)).toMatch(refusal);
  expect(await desk.refusal('sessions/%E0')).toMatch(/^400/);
  expect((await desk.press('/nonesuch')).toast).toContain('There is no command');
  expect((await desk.get('overview')).sessions).toEqual([]);
});

test('a set port that is taken shows as down, and the console follows edits of the config', async () => {
  const { server } = await listen(() => {});
  const { port } = server.address();
  const world = await InProcessWorld.start({ channels: { web: { port, defaults: { mode: 'auto-edit' } } } });
  await eventually('the fault', () => world.log.includes('channels.web.port'));
  expect((await world.reply('/status')).text).toContain(`web: down. Port ${port}`);
  world.configure({ channels: { web: { port: undefined } } });
  const desk = await Desk.at(world);
  const { session } = await desk.say('/help');
  expect((await desk.get(`sessions/${session}`)).pills.mode.current.value).toBe('auto-edit');
  world.configure({ channels: { web: { enabled: false } } });
  await eventually('it to close', () => world.read(join(world.home, 'console-address')) === undefined);
});

test("the gateway's notices go to the phone if there is one, and otherwise can be read in the console", async () => {
  const { world, desk } = await begin();
  await desk.press('/cost');
  const { code, title } = await desk.latest();
  expect(title).toBe('Notices');
  world.configure({ approval: { deny: ['web_fetch'] } });
  await world.telegram.sees('The config was edited');
  expect(JSON.stringify(await desk.get(`sessions/${code}`))).not.toContain('config was edited');
  world.configure({ channels: { telegram: undefined } });
  await desk.sees(code, 'config was edited');
});

test('no tool reaches the console', async () => {
  const { world, desk } = await begin(FULL_AUTO);
  const task = await world.turn(call('web_fetch', { url: desk.url }));
  const { items } = await desk.sees((await desk.latest()).code, task.answer);
  expect(items[1].state).toBe('refused');
});

test('health, cost, memories, skills and schedules show what is there, and their actions work', async () => {
  const { world, desk } = await begin(FULL_AUTO);
  world.write('../Nodgate/Skills/tidy/SKILL.md', '---\nname: tidy\ndescription: Tidies up\n---\nSweep.\n');
  const task = world.task(
    call('save_memory', { title: 'Tea', content: 'Likes oolong', kind: 'semantic' }),
    bash('true'),
    call('manage_schedule', { action: 'create', name: 'Nightly', cron: '0 2 * * *', task: 'Check.', mode: 'ask' }),
  );
  const { session } = await desk.say(task.words);
  await desk.press((await desk.card()).actions[0].command);
  await desk.sees(session, task.answer);

  expect((await desk.get('health')).connectors).toContainEqual({ kind: 'channel', name: 'web', state: 'up' });
  const { days } = await desk.get('cost');
  expect(days).toHaveLength(30);
  expect(days.findLast(({ usd }) => usd > 0).models).toMatchObject([{ requests: 4 }]);

  desk.language = 'zh';
  const [memory] = (await desk.get('memories?q=oolong')).memories;
  expect(memory).toMatchObject({ title: 'Tea', kind: '事实' });
  expect((await desk.press(memory.remove)).toast).toContain('已删除');
  expect((await desk.get('memories')).memories).toEqual([]);

  const [skill] = (await desk.get('skills?q=tidies')).skills;
  expect(skill).toMatchObject({ origin: 'own', body: expect.stringContaining('Sweep.') });
  await desk.get(`skills/${skill.id}`, { method: 'DELETE' });
  await eventually('the skill to go', async () => (await desk.get('skills?q=tidies')).skills.length === 0);

  const [{ actions }] = (await desk.get('schedules')).schedules;
  expect(actions.map(({ label }) => label)).toEqual(['立即运行', '暂停', '删除']);
  await desk.press(actions[0].command);
  await eventually('the run', async () =>
    (await desk.get('overview')).sessions.some(({ kind }) => kind === 'automation'),
  );
  await desk.press(actions[1].command);
  expect((await desk.get('schedules')).schedules).toMatchObject([{ state: 'paused', runs: [expect.any(String)] }]);
});

test("an agent's checklist is saved and binds it, and only a stored agent can be changed", async () => {
  const { world, desk } = await begin({ ...FULL_AUTO, agents: { fixed: { tools: { deny: ['run_*'] } } } });
  const draft = { description: 'Reads', persona: 'Be brief.', tools: ['read_file'] };
  await desk.get(`agents/${encodeURIComponent('读者')}`, { method: 'PUT', body: draft });
  const { agents, tools } = await desk.get('agents');
  expect(agents).toContainEqual(expect.objectContaining({ name: '读者', origin: 'stored', ...draft }));
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining([...agents[0].tools, 'run_bash']));
  expect(agents[0].tools).not.toContain('run_bash');

  const { session } = await desk.say('/agent 读者');
  const task = world.task(bash('touch a'));
  await desk.say(task.words, { session });
  expect((await desk.sees(session, task.answer)).items.at(-2).state).toBe('refused');

  expect(await desk.refusal('agents/fixed', 'PUT', draft)).toMatch(/^400 .*in the config/);
  expect(await desk.refusal('agents/x', 'PUT', { ...draft, tools: ['nope'] })).toMatch(/^400 There is no tool/);
  expect(await desk.refusal('agents/x', 'PUT', { ...draft, model: 'nope' })).toMatch(/^400 .*one model/);
  await desk.get('agents/读者', { method: 'DELETE' });
  expect(await desk.refusal('agents/读者', 'DELETE')).toMatch(/^404/);
});
