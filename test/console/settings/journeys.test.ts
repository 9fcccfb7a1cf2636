import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FakeAnthropic } from '../../fakes/anthropic.ts';
import { startMcpOAuth, visit } from '../../fakes/mcp-oauth.ts';
import { FakePaddleOcr } from '../../fakes/paddle-ocr.ts';
import { FakeRobot } from '../../fakes/robots.ts';
import { FakeSpeech } from '../../fakes/speech.ts';
import { startService } from '../../fakes/web.ts';
import { ANN, FakeWechat } from '../../fakes/wechat.ts';
import { FAKE } from '../../features/mcp-client/journey-support.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { eventually, listen } from '../../support/util.ts';
import { panelsOf, settingsOf } from './support.ts';

const SAVED = { level: 'ok', isSaved: true };
const AGAIN = expect.stringContaining('Type this secret again');

async function start(config?) {
  const world = await InProcessWorld.start(config);
  return { world, settings: await settingsOf(world) };
}

/** A server that nothing should reach. */
async function elsewhere() {
  const requests = [];
  const { server, url } = await listen(({ url }, _, response) => requests.push(url) && response.writeHead(404).end());
  server.on('connect', ({ url }, socket) => requests.push(url) && socket.destroy());
  return { url, requests };
}

test('every field of every page has a label and help in both languages, and no secret is in any of them', async () => {
  const { url } = await elsewhere();
  const login = url.replace('//', '//me:S3c1@');
  const { world, settings } = await start({
    providers: { relay: { type: 'openai', baseUrl: login, apiKey: 'S3c2', proxy: login, models: ['m'] } },
    notify: { targets: { feishu: { url: `${url}/hook/S3c3`, secret: 'S3c4' } } },
    engines: { mine: { command: 'agent', args: ['--token', 'S3c5'], env: { ANY: 'S3c6' } } },
    mcpServers: {
      far: { url: `${url}/mcp?k=S3c7`, headers: { 'X-Team': 'S3c8' }, oauth: { clientSecret: 'S3c9' } },
      near: { command: 'db', args: ['postgres://me:S3c10@db/app', '--password=S3c11'], env: { PW: 'S3c12' } },
    },
  });
  const english = await settings.allPages();
  settings.desk.language = 'zh';
  const chinese = await settings.allPages();
  expect(english).toHaveLength(14);
  for (const secret of ['S3c', world.model.apiKey, world.telegram.token])
    expect(JSON.stringify([english, chinese])).not.toContain(secret);

  const fieldsOf = (pages) =>
    pages
      .flatMap(panelsOf)
      .flatMap(({ id, fields }) => fields.map((field) => ({ ...field, place: `${id} ${field.key}` })));
  const unworded = [
    ...fieldsOf(english).filter(
      ({ key, label, help }) => key.endsWith(label) || !help || /\p{sc=Han}/u.test(label + help),
    ),
    ...fieldsOf(chinese).filter(({ help }) => !/\p{sc=Han}/u.test(help)),
  ];
  expect(
    unworded.map(({ place }) => place),
    'add these to src/config/schema/wording.ts',
  ).toEqual([]);
  expect(fieldsOf(english).find(({ key }) => key === 'dayUsd')).toMatchObject({
    kind: 'number',
    fallback: '20',
    value: '',
  });
});

test('a save keeps comments and references, applies at once, and never overwrites a change in the file', async () => {
  const world = await InProcessWorld.create();
  Object.assign(world.env, { MY_KEY: world.model.apiKey, DAY: '9' });
  const text = `{
  // My own notes
  "providers": { "anthropic": { "apiKey": "\${MY_KEY}", "baseUrl": "${world.model.url}", "models": [{ "id": "a", "label": "A" }] } },
  "channels": ${JSON.stringify(world.config.channels)},
  "limits": { "dayUsd": "\${DAY}" /* from the shell */ },
  "approval": { "deny": [
    "run_bash:rm", // never
    "run_bash:dd",
    "run_bash:git push" // ask first
  ] }
}`;
  world.write(`${world.home}/config.json`, text);
  await world.start();
  const settings = await settingsOf(world);
  const provider = await settings.open('models', 'providers.anthropic');
  expect(provider.field('apiKey')).toMatchObject({ value: '', stored: '${MY_KEY}' });
  expect(await provider.act('Save', { stallSeconds: '３０', models: 'a\nb' })).toMatchObject(SAVED);
  expect(await settings.act('spending', 'form', 'Save', { turnUsd: '0.5' })).toMatchObject(SAVED);
  const deny = 'run_bash:rm\nrun_bash:git push';
  expect(await settings.act('approvals', 'rules', 'Save', { 'approval.deny': deny })).toMatchObject(SAVED);
  for (const kept of [
    '// My own notes',
    '"${MY_KEY}"',
    '"${DAY}"',
    '/* from the shell */',
    'rm", // never',
    'push" // ask first',
  ])
    expect(settings.text()).toContain(kept);
  expect(settings.saved().providers.anthropic).toMatchObject({
    stallSeconds: 30,
    models: [{ id: 'a', label: 'A' }, 'b'],
  });
  const facts = { contextTokens: '32768', 'price.input': '1', 'price.output': '2' };
  expect(await settings.act('models', 'anthropic/b', 'Save', facts)).toMatchObject(SAVED);
  expect(settings.saved().providers.anthropic.models[1].price).toEqual({ input: 1, output: 2 });
  await settings.act('models', 'anthropic/b', 'Save', { 'price.input': '', 'price.output': '' });
  expect(settings.saved().providers.anthropic.models[1]).toEqual({ id: 'b', contextTokens: 32768 });
  await world.telegram.sees('Deny rule removed: run_bash:dd');

  const [stale, staleProvider] = [
    await settings.open('spending', 'form'),
    await settings.open('models', 'providers.anthropic'),
  ];
  world.write(settings.file, settings.text().replace('0.5', '7').replace('"A"', '"Renamed"'));
  const edited = settings.text();
  expect((await stale.act('Save', { turnUsd: '1', turnSteps: '5' })).faults).toEqual({
    turnUsd: expect.stringContaining('changed elsewhere'),
  });
  expect((await staleProvider.act('Remove')).text).toContain('changed or removed meanwhile');
  expect(settings.text()).toBe(edited);
  expect(await stale.act('Save', { turnSteps: '5' })).toMatchObject(SAVED);
  expect(settings.saved().limits).toEqual({ dayUsd: '${DAY}', turnUsd: 7, turnSteps: 5 });

  settings.desk.language = 'zh';
  expect((await settings.act('spending', 'form', 'save', { turnSteps: '1.5', contextTokens: '10' })).faults).toEqual({
    turnSteps: expect.stringMatching(/^单个任务的请求次数.*整数/),
    contextTokens: expect.stringContaining('不能小于 8000'),
  });
  settings.desk.language = 'en';
  expect((await stale.act('Save', { 'hooks.afterTool': 'x' })).level).toBe('refused');
  world.write(settings.file, '{ "limits": ');
  expect((await settings.view('spending')).problem).toContain('line 1');
  expect((await stale.act('Save', { contextTokens: '9000' })).text).toContain('Fix this first');
  expect(settings.text()).toBe('{ "limits": ');
});

test('neither Test nor Save sends a stored key to a new address or proxy, also where another section borrows it', async () => {
  const [{ url, requests }, second] = [await elsewhere(), await FakeAnthropic.start()];
  const own = await elsewhere();
  const { world, settings } = await start({
    providers: { deepseek: { apiKey: 'sk-borrowed', baseUrl: own.url } },
    speech: { provider: 'deepseek' },
    engines: { mine: { command: 'agent', args: ['--token', 'short'] } },
    mcpServers: { s: { url: own.url, headers: { Authorization: 'Bearer one', 'X-Team': 'two' } } },
  });
  const before = settings.text();
  for (const verb of ['Test', 'Save']) {
    for (const key of ['baseUrl', 'proxy'])
      expect((await settings.act('models', 'providers.anthropic', verb, { [key]: url })).faults).toEqual({
        apiKey: AGAIN,
      });
    expect((await settings.act('chat-apps', 'Telegram', verb, { apiRoot: url })).faults).toEqual({ token: AGAIN });
    expect((await settings.act('web', 'search.deepseek', verb, { baseUrl: url })).faults).toEqual({ apiKey: AGAIN });
    expect((await settings.act('speech', 'speech', verb, { proxy: url })).faults).toEqual({ apiKey: AGAIN });
  }
  const server = await settings.open('mcp', 's');
  expect(server.field('headers').value).toBe('Authorization=[redacted]\nX-Team=[redacted]');
  const half = 'Authorization=Bearer one\nX-Team=[redacted]';
  expect((await server.act('Save', { url, headers: half })).faults).toEqual({ headers: AGAIN });
  expect((await server.act('Save', { headers: 'X-Moved=[redacted]' })).faults.headers).toContain('hidden secret');
  const renamed = { args: '--name\n[redacted]' };
  expect((await settings.act('engines', 'mine', 'Save', renamed)).faults.args).toContain('hidden secret');
  expect([settings.text(), requests]).toEqual([before, []]);
  expect(await server.act('Save', { headers: half.replace('one', 'three') })).toMatchObject(SAVED);
  expect(settings.saved().mcpServers.s.headers).toEqual({ Authorization: 'Bearer three', 'X-Team': 'two' });

  const provider = await settings.open('models', 'providers.anthropic');
  expect((await provider.act('Test')).text).toContain('The key works');
  expect((await provider.act('Test', { apiKey: 'sk-wrong-key' })).text).toContain('not accepted');
  expect(await provider.act('Save', { baseUrl: second.url, apiKey: second.apiKey })).toMatchObject(SAVED);
  second.script('Who answers?', 'The second.');
  expect((await world.reply('Who answers?')).text).toContain('The second.');
});

test('with nothing configured, the guide leads to a reply on the phone', async () => {
  const world = await InProcessWorld.create({ providers: undefined, channels: undefined });
  await world.start();
  const settings = await settingsOf(world);
  const done = async () => (await settings.view('start')).groups.filter(({ isDone }) => isDone).length;
  expect([(await settings.desk.get('overview')).isFirstRun, await done()]).toEqual([true, 0]);

  await settings.act('engines', 'defaults', 'Save', { engine: 'codex' });
  expect((await settings.view('start')).groups[0]).toMatchObject({ isDone: true, note: '`codex` will answer.' });
  await settings.act('engines', 'defaults', 'Save', { engine: '' });

  const claude = await settings.open('start', 'Claude');
  expect((await claude.act('Test and save', { apiKey: 'sk-wrong-key', baseUrl: world.model.url })).text).toContain(
    'Nothing was saved',
  );
  expect(await claude.act('Test and save', { apiKey: world.model.apiKey, baseUrl: world.model.url })).toMatchObject(
    SAVED,
  );
  const telegram = { token: world.telegram.token, apiRoot: world.telegram.url };
  expect((await settings.act('start', 'Telegram', 'Test and save', telegram)).text).toContain('t.me');
  expect([(await settings.desk.get('overview')).isFirstRun, await done()]).toEqual([false, 2]);
  expect((await world.reply((await settings.open('start', 'pairing')).code)).text).toContain('You are now an owner');
  await world.sendsRecorded();
  expect(await done()).toBe(3);
  await world.turn();
  await eventually('the last step', async () => (await done()) === 4);

  expect(await settings.act('chat-apps', 'Telegram', 'Save', { guests: '2002' })).toMatchObject(SAVED);
  expect((await world.reply('/mode', { from: 2002 })).text).toContain('Only an owner');
  await settings.act('chat-apps', 'pairing', 'Remove');
  expect((await settings.open('chat-apps', 'Telegram')).status.text).toBe('No owner yet');
  expect(await settings.act('chat-apps', 'Telegram', 'Remove')).toMatchObject(SAVED);
  expect((await settings.desk.get('health')).connectors.map(({ name }) => name)).not.toContain('telegram');
});

test('a QR sign-in can be cancelled, asks for its digits, and ends with a running bot and its owner', async () => {
  const [wechat, { settings }] = [await FakeWechat.start(), await start()];
  const shows = (what, probe) =>
    eventually(what, async () => {
      const panel = await settings.open('chat-apps', 'WeChat');
      return probe(panel) && panel;
    });
  await settings.act('chat-apps', 'WeChat', 'scan', { apiRoot: wechat.url });
  await (await shows('a code', ({ qr }) => qr)).act('Cancel');
  expect(settings.saved().channels.wechat).toBeUndefined();

  wechat.login.steps = ['scaned_need_verifycode', 'confirmed'];
  await settings.act('chat-apps', 'WeChat', 'scan', { apiRoot: wechat.url, guests: 'bob' });
  await (await shows('the question', ({ actions }) => actions[0].input)).act('Continue', wechat.login.pin);
  const panel = await shows('the bot', ({ status }) => status?.text === 'Connected');
  expect(panel.note).toContain('You are an owner');
  expect(JSON.stringify(panel)).not.toContain(wechat.token);
  expect(settings.saved().channels.wechat).toMatchObject({ token: wechat.token, allowFrom: [ANN], guests: ['bob'] });
});

test('rules are checked and tested, and sites and knowledge are added and removed', async () => {
  const { world, settings } = await start();
  const rules = await settings.open('approvals', 'rules');
  expect((await rules.act('Save', { 'approval.deny': 'rm' })).text).toContain('write run_bash:rm');
  expect((await rules.act('Save', { 'approval.deny': '*:*.pem' })).faults['approval.deny']).toContain(
    'only at its end',
  );
  await rules.act('Save', {
    'defaults.mode': 'custom',
    'approval.deny': 'run_bash:git push',
    'approval.allow': 'run_bash:make',
  });
  const verdicts = [];
  for (const line of ['git push', 'make all', 'touch x'])
    verdicts.push((await settings.act('approvals', 'tester', 'Test', line)).text);
  expect(verdicts).toEqual([/refused/, /run unasked/, /would ask/].map((words) => expect.stringMatching(words)));

  expect((await settings.act('approvals', 'sites', 'Allow', '*.example.test')).level).toBe('fault');
  await settings.act('approvals', 'sites', 'Allow', 'https://www.Example.test/a');
  expect((await world.reply('/rules')).text).toContain('example.test');
  const sites = await settings.open('approvals', 'sites');
  expect([(await sites.act('Remove')).level, (await sites.act('Remove')).level]).toEqual(['ok', 'refused']);
  expect((await settings.act('approvals', 'projects', 'Trust', '~')).text).toContain('cannot be trusted');
  expect((await settings.act('approvals', 'projects', 'Trust', '~/gone')).text).toContain('no such folder');

  mkdirSync(world.path('manuals'));
  world.write('manuals/pump.md', 'Bleed the pump before the first start.');
  await settings.act('knowledge', 'sources', 'Add', '~/project/manuals');
  await eventually(
    'the import',
    async () => (await settings.open('knowledge', 'sources')).rows[0]?.detail === '1 document',
  );
  expect((await settings.act('knowledge', 'search', 'Search', 'pump')).text).toContain('Bleed the pump');
  expect((await settings.act('knowledge', 'sources', 'Remove')).text).toContain('Removed 1 document');
});

test('a robot, a search engine, OCR and speech are tested before they are saved, and an engine is added', async () => {
  const { world, settings } = await start();
  const robot = await FakeRobot.start('feishu', { secret: 'signing-secret' });
  const [tavily, ocr, speech] = [await startService('tavily'), await FakePaddleOcr.start(), await FakeSpeech.start()];
  speech.answers.push('');
  for (const [page, panel, values] of [
    ['notices', 'new feishu', { '#name': 'team', url: robot.target.url, secret: 'signing-secret' }],
    ['web', 'search.tavily', tavily.section],
    ['pictures', 'service', { baseUrl: ocr.url, apiKey: ocr.apiKey }],
    ['speech', 'speech', { baseUrl: speech.url, apiKey: speech.apiKey }],
  ]) {
    const before = settings.text();
    const wrong = { ...values, [values.secret ? 'secret' : 'apiKey']: 'not-the-secret' };
    expect((await settings.act(page, panel, 'test', wrong)).level, page).toBe('fault');
    expect(await settings.act(page, panel, 'test', values), page).toMatchObject({ level: 'ok' });
    expect(settings.text()).toBe(before);
    expect(await settings.act(page, panel, 'Save', values)).toMatchObject(SAVED);
  }
  expect(robot.messages).toHaveLength(1);
  for (const name of ['team', '__proto__', ''])
    expect(
      Object.keys(
        (await settings.act('notices', 'new feishu', 'Save', { '#name': name, url: robot.target.url })).faults,
      ),
    ).toEqual(['#name']);
  await settings.act('notices', 'notify', 'Save', { when: 'always' });
  await world.turn();
  await robot.sees('Task 1');

  expect((await settings.open('engines', 'Codex')).note).toContain('nodgate add codex');
  expect(
    await settings.act('engines', 'new', 'Save', { '#name': 'mine', command: 'agent', args: '--acp' }),
  ).toMatchObject(SAVED);
  expect(await settings.act('engines', 'defaults', 'Save', { engine: 'mine' })).toMatchObject(SAVED);
  await world.reply('/new');
  expect((await world.reply('/status')).text).toContain('Engine: mine');
});

test('MCP servers are pasted as people copy them, show their health, and are signed in to', async () => {
  const [fake, { url }, { settings }] = [await startMcpOAuth(), await elsewhere(), await start()];
  const paste = (text) => settings.act('mcp', 'paste', 'Add', text);
  const block = JSON.stringify({ local: FAKE, remote: fake.config, broken: { command: '/no/such/program' } });
  expect((await paste(JSON.stringify(FAKE))).text).toContain('has no name');
  expect((await paste('{\n"a"：1}')).text).toMatch(/^Line 2: .*full-width/);
  expect((await paste('{"a": {"comand": "x"}}')).text).toContain('Did you mean "command"');
  expect((await paste(`\`\`\`json\n// From a README\n{"mcpServers": ${block},}\n\`\`\``)).text).toBe(
    'Added: local, remote, broken',
  );
  expect((await paste(`"mcpServers": ${block}`)).text).toContain('already a server named local');
  expect((await settings.act('mcp', 'local', 'connect')).text).toMatch(/\d+ tools/);
  const states = async () => (await settings.view('mcp')).groups[0].panels.map(({ status }) => status.text);
  expect(await states()).toEqual(['Connected', 'Needs a sign-in', 'Down']);

  const [, link] = /<(.+)>/.exec((await settings.act('mcp', 'remote', 'Sign in')).text);
  expect((await settings.act('mcp', 'remote', 'Finish', link)).level).toBe('fault');
  expect((await settings.act('mcp', 'remote', 'Finish', await visit(link))).level).toBe('ok');
  expect((await settings.act('mcp', 'remote', 'Save', { proxy: url })).faults.proxy).toContain('Sign out');
  await settings.act('mcp', 'broken', 'Remove');
  await settings.act('mcp', 'local', 'Save', { disabled: 'true' });
  expect(await states()).toEqual(['Off', 'Connected']);
  expect((await settings.act('mcp', 'remote', 'Sign out')).text).toContain('Signed out');
});
