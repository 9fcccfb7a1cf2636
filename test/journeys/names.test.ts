// The names that people's rules, agents, configs and habits rest on. Renaming one breaks them.
import { expect, test } from 'vitest';
import { API_KEY, BOT_TOKEN, loaded } from '../config/support.ts';
import { call } from '../fakes/anthropic.ts';
import { InProcessWorld } from '../support/in-process.ts';

const TOOLS = {
  find_tools: 'query',
  call_tool: 'name input',
  read_file: 'path offset limit',
  list_dir: 'path',
  find_files: 'pattern',
  search_files: 'query path',
  write_file: 'path content',
  edit_file: 'path old_text new_text',
  edit_files: 'edits',
  copy_file: 'from to',
  run_bash: 'command timeout_seconds background',
  manage_process: 'action',
  run_script: 'language code network timeout_seconds',
  python_env: 'action packages',
  web_search: 'query count engine',
  web_fetch: 'url',
  browser: 'action',
  desktop: 'steps',
  read_image: 'path mode',
  check_image: 'path expected',
  draw_flowchart: 'dot',
  save_memory: 'title content kind',
  update_project_memory: 'action content',
  search_knowledge: 'query',
  load_skill: 'name',
  save_skill: 'name description body',
  manage_calendar: 'action',
  send_to_inbox: 'title text',
  manage_schedule: 'action at cron every reminder task',
  manage_agent: 'action name',
  send_file: 'path',
  send_message: 'chat text',
  send_notification: 'target text',
  ask_user: 'question choices',
  update_plan: 'steps',
  delegate: 'tasks',
  brainstorm: 'topic',
  open_project: 'path',
  request_access: 'path',
  system_info: '',
  list_connectors: '',
  update_session_settings: 'model thinking reason',
};

const COMMANDS =
  `help new sessions switch status stop model think mode rules pending project folder undo plan verify agent team
  tools cost compact btw memory knowledge skills schedules inbox`.split(/\s+/);

test('each tool is offered or found by its name, with its arguments, and each command is in /help', async () => {
  const world = await InProcessWorld.start();
  const { requests, results } = await world.turn(...Object.keys(TOOLS).map((query) => call('find_tools', { query })));
  const found = results.flatMap(({ text }) => text.match(/^\{.*/gm) ?? []).map((line) => JSON.parse(line));
  const known = [...requests[0].tools, ...found];
  for (const [name, words] of Object.entries(TOOLS)) {
    const tool = known.find((each) => each.name === name);
    expect(tool, name).toBeDefined();
    const { properties } = tool.input_schema ?? tool.schema;
    expect(Object.keys(properties), name).toEqual(expect.arrayContaining(words.match(/\S+/g) ?? []));
  }
  const { text } = await world.reply('/help');
  expect(COMMANDS.filter((name) => name !== 'help' && !text.includes(`/${name} `))).toEqual([]);
});

test('a config with all the main sections loads', () => {
  const [apiRoot, secret] = ['https://relay.test', 'a-signing-secret'];
  const config = {
    language: 'auto',
    timezone: 'Asia/Shanghai',
    providers: {
      anthropic: { type: 'anthropic', apiKey: API_KEY, baseUrl: apiRoot },
      deepseek: { type: 'openai', apiKey: API_KEY, baseUrl: apiRoot, models: ['deepseek-flash'] },
    },
    defaults: { model: 'anthropic/claude-sonnet-5-6', thinking: 'medium', mode: 'custom', workspace: '~/code/app' },
    channels: {
      telegram: { token: BOT_TOKEN, apiRoot, allowFrom: ['1001'], guests: [], proxy: 'http://proxy.test:7890' },
      wechat: { token: secret, botId: 'b1@im.bot', apiRoot, allowFrom: [] },
      qq: { appId: '102000001', secret, apiRoot, allowFrom: [] },
      dingtalk: { appId: 'ding1', secret, apiRoot, allowFrom: [] },
      feishu: { appId: 'cli_0123456789abcdef', secret, apiRoot, allowFrom: [] },
    },
    approval: {
      base: 'auto-edit',
      allow: ['run_bash:npm test'],
      ask: ['mcp__*'],
      deny: ['run_bash:git push'],
      deferSeconds: 60,
      consoleDeferSeconds: 3,
      expireMinutes: 1440,
    },
    limits: { turnUsd: 2, dayUsd: 20, turnSteps: 100 },
    notify: {
      when: 'long',
      afterSeconds: 60,
      targets: { team: { type: 'feishu', url: `${apiRoot}/hook/x`, secret, keyword: 'bot' } },
    },
    mcp: { servers: { github: { command: 'github-mcp', args: [], env: {} }, docs: { url: apiRoot, headers: {} } } },
  };
  const { providers, mcp, ...plain } = config;
  const current = loaded(config);
  expect(current).toMatchObject(plain);
  expect(Object.keys(current.providers)).toEqual(Object.keys(providers));
  expect(Object.keys(current.mcp.servers)).toEqual(Object.keys(mcp.servers));
});
