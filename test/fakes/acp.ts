// An agent that speaks the Agent Client Protocol as the real adapters do. It starts every session in a mode that asks nothing,
// forgets its mode, and refuses what they refuse. What a client must never do is collected in `faults`.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { isAbsolute, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { eventually } from '../support/util.ts';

const OPTIONS = [
  { optionId: 'ever', name: 'Always', kind: 'allow_always' },
  { optionId: 'yes', name: 'Yes', kind: 'allow_once' },
  { optionId: 'no', name: 'No', kind: 'reject_once' },
];
const select = (id, category, currentValue, values) => ({
  ...{ id, name: id, category, type: 'select', currentValue },
  options: values.map((value) => ({ value, name: value.replace(/^./, (first) => first.toUpperCase()) })),
});
const refusal = (code, message, data) => Object.assign(new Error(message), { code, data });
const textOf = (prompt) => prompt.map(({ text = '' }) => text).join('\n');

/** One prompt, as a test's script sees it. */
class Prompt {
  /** What was said to it while it worked. */
  heard = [];
  #cancelled = withResolvers();
  isCancelled = false;

  constructor(peer, session, blocks) {
    Object.assign(this, { peer, session, blocks, text: textOf(blocks), mode: session.mode });
    this.cancelled = this.#cancelled.promise;
  }

  cancel() {
    this.isCancelled = true;
    this.#cancelled.resolve();
  }

  update(update) {
    this.peer.send({ method: 'session/update', params: { sessionId: this.session.sessionId, update } });
  }

  say(text) {
    this.session.said = text;
    for (const piece of [text.slice(0, 2), text.slice(2)])
      this.update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: piece } });
  }

  /** Announces a call, and asks about it with nothing but its id, so that the client must have kept the rest. */
  async tool(call, work = () => ({})) {
    const toolCallId = randomUUID();
    this.update({ sessionUpdate: 'tool_call', toolCallId, status: 'pending', title: '…', rawInput: {} });
    this.update({ sessionUpdate: 'tool_call_update', toolCallId, ...call });
    const params = { sessionId: this.session.sessionId, toolCall: { toolCallId, rawInput: {} }, options: OPTIONS };
    const asks = this.session.mode === 'default' && !call.unasked;
    const { outcome } = asks
      ? await this.peer.request('session/request_permission', params)
      : { outcome: { optionId: 'yes' } };
    if (outcome.optionId === 'ever') this.peer.agent.faults.push('allow_always was passed on');
    const answer = outcome.optionId === 'yes' ? 'allowed' : outcome.optionId === 'no' ? 'rejected' : 'cancelled';
    const { status = 0, output = '' } = answer === 'allowed' ? await work() : { status: 1 };
    const content = [{ type: 'content', content: { type: 'text', text: output } }];
    this.update({ sessionUpdate: 'tool_call_update', toolCallId, status: status ? 'failed' : 'completed', content });
    this.peer.agent.answers.push(answer);
    return { answer, output };
  }

  bash(command, more) {
    return this.tool({ kind: 'execute', title: command, rawInput: { command }, ...more }, () =>
      this.peer.run(command, this.session.cwd),
    );
  }

  /** It calls the file new, even if it is not. */
  write(name, newText) {
    const path = resolve(this.session.cwd, name);
    const call = { kind: 'edit', content: [{ type: 'diff', path, oldText: null, newText }], locations: [{ path }] };
    return this.tool(call, () => writeFileSync(path, newText) ?? {});
  }

  /** Calls a tool of the client's MCP server. */
  async mcp(name, input) {
    const [{ url, headers }] = this.session.mcpServers;
    const { output } = await this.tool(
      { kind: 'other', name: `mcp__nodgate_chat__${name}`, rawInput: input },
      async () => {
        const response = await fetch(url, {
          method: 'POST',
          headers: {
            [headers[0].name]: headers[0].value,
            'content-type': 'application/json',
            accept: 'application/json, text/event-stream',
          },
          body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } }),
        });
        return { output: JSON.parse(/^data: (.*)/m.exec(await response.text())[1]).result.content[0].text };
      },
    );
    return output;
  }
}

function withResolvers() {
  const made = {};
  made.promise = new Promise((resolve) => Object.assign(made, { resolve }));
  return made;
}

/** One process of the agent. */
class Peer {
  #waiting = new Map();
  #running = [];
  lastId = 0;
  #isInitialised = false;
  #prompt;
  open = new Set();

  constructor(agent, socket) {
    Object.assign(this, { agent, socket });
    socket.on('error', () => {}).on('close', () => Object.assign(this, { isGone: true }));
    createInterface({ input: socket })
      .on('line', (line) => this.#read(JSON.parse(line)))
      .on('error', () => {});
  }

  send(message) {
    this.socket.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  }

  request(method, params) {
    this.send({ id: ++this.lastId, method, params });
    return new Promise((resolve) => this.#waiting.set(this.lastId, resolve));
  }

  run(command, cwd) {
    this.send({ run: command, cwd });
    return new Promise((resolve) => this.#running.push(resolve));
  }

  async #read({ started, ran, jsonrpc, id, method, params, result }) {
    if (started) return Object.assign(this, started);
    if (ran) return this.#running.shift()(ran);
    if (jsonrpc !== '2.0') this.agent.faults.push('a message was not JSON-RPC 2.0');
    if (!method) return this.#waiting.get(id)(result);
    this.agent.requests.push({ method, ...params });
    if (method === 'session/cancel') return this.#prompt?.cancel();
    try {
      if (this.#isInitialised === (method === 'initialize')) throw refusal(-32_600, 'initialize comes first, and once');
      this.#isInitialised = true;
      this.send({ id, result: await this.#answer(method, params) });
    } catch ({ code, message, data }) {
      if (code === undefined || code === -32_600 || code === -32_602) this.agent.faults.push(`${method}: ${message}`);
      this.send({ id, error: { code: code ?? -32_603, message, data } });
    }
  }

  #answer(method, params) {
    const { agent } = this;
    if (method === 'initialize') return agent.abilities;
    if (method === 'session/list')
      return {
        sessions: [...agent.sessions.values()].map(({ sessionId, cwd, title, updatedAt }) => ({
          sessionId,
          cwd,
          title,
          updatedAt,
        })),
      };
    if (/^session\/(new|load|resume|fork)$/.test(method)) return this.#open(method.slice(8), params);
    const session = agent.sessions.get(params.sessionId);
    if (!this.open.has(session)) throw refusal(-32_602, 'that session is not open');
    if (method === 'session/prompt') return this.#answerPrompt(session, params.prompt);
    if (method === '_session/steering' && !agent.isPlain) {
      this.#prompt?.heard.push(textOf(params.prompt));
      return { outcome: this.#prompt ? 'injected' : 'promptRequired' };
    }
    const [key, value] = method === 'session/set_mode' ? ['mode', params.modeId] : [params.configId, params.value];
    const allowed =
      key === 'mode'
        ? ['auto', 'default']
        : this.#options(session)
            .find(({ id }) => id === key)
            ?.options.map((each) => each.value);
    if (agent.isPlain || !allowed?.includes(value)) throw refusal(-32_602, `no such setting: ${key} ${value}`);
    session[key] = value;
    return key === 'mode' ? {} : { configOptions: this.#options(session) };
  }

  #options({ llm, effort }) {
    return [
      select('llm', 'model', llm, ['sonnet-9', 'opus-9']),
      select('effort', 'thought_level', effort, ['default', 'low', 'high']),
    ];
  }

  #open(how, { sessionId: given, cwd, mcpServers, _meta }) {
    const { agent } = this;
    if (!isAbsolute(cwd ?? '') || !Array.isArray(mcpServers)) throw refusal(-32_602, 'cwd and mcpServers are required');
    if (agent.needsSignIn) throw refusal(-32_000, 'Authentication required');
    const known = agent.sessions.get(given);
    if (how !== 'new' && !known) throw refusal(-32_002, 'Resource not found');
    if (known?.isLocked && how !== 'fork') throw refusal(-32_001, 'In use', { reason: 'thread_active_writer' });
    const session = how === 'new' || how === 'fork' ? agent.addSession({ ...known, cwd, isLocked: false }) : known;
    Object.assign(session, {
      mode: agent.isPlain ? 'default' : 'auto',
      llm: 'sonnet-9',
      effort: 'default',
      mcpServers,
      _meta,
    });
    this.open.add(session);
    const prompt = new Prompt(this, session, []);
    if (how === 'load') {
      prompt.update({ sessionUpdate: 'user_message_chunk', content: { type: 'text', text: session.title } });
      prompt.say(session.said);
    }
    prompt.update({
      sessionUpdate: 'available_commands_update',
      availableCommands: [{ name: 'review' }, { name: 'compact' }],
    });
    const modes = { currentModeId: 'auto', availableModes: [{ id: 'auto' }, { id: 'default' }] };
    return {
      ...(session !== known && { sessionId: session.sessionId }),
      ...(!agent.isPlain && { modes, configOptions: this.#options(session) }),
    };
  }

  async #answerPrompt(session, blocks) {
    if (this.#prompt) throw refusal(-32_600, 'a prompt is running');
    const prompt = new Prompt(this, session, blocks);
    this.#prompt = prompt;
    this.agent.prompts.push(prompt);
    const script = this.agent.scripts.shift() ?? this.agent.unscripted;
    const stopReason = await Promise.race([script(prompt), prompt.cancelled]).finally(() => {
      this.#prompt = undefined;
    });
    return { stopReason: prompt.isCancelled ? 'cancelled' : typeof stopReason === 'string' ? stopReason : 'end_turn' };
  }
}

export class FakeAgent {
  sessions = new Map();
  scripts = [];
  prompts = [];
  requests = [];
  /** What became of each permission request. */
  answers = [];
  faults = [];
  peers = [];
  needsSignIn = false;
  /** Answers each prompt for which `will` has given no script. */
  unscripted = (prompt) => prompt.say('Nothing was scripted.');

  /** One that `isPlain` has no modes, options, steering, pictures or MCP. */
  static async start({ isPlain = false } = {}) {
    const agent = Object.assign(new FakeAgent(), { isPlain });
    const server = createServer((socket) => agent.peers.push(new Peer(agent, socket)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    agent.config = {
      command: process.execPath,
      args: [fileURLToPath(new URL('acp-relay.mjs', import.meta.url)), server.address().port],
    };
    onTestFinished(() => {
      server.close();
      for (const { socket } of agent.peers) socket.destroy();
      expect(agent.faults).toEqual([]);
    });
    return agent;
  }

  get abilities() {
    const sessionCapabilities = { list: {}, resume: {}, fork: {} };
    const rich = { promptCapabilities: { image: true }, mcpCapabilities: { http: true }, sessionCapabilities };
    return {
      protocolVersion: 1,
      agentCapabilities: { loadSession: true, ...(!this.isPlain && rich) },
      _meta: this.isPlain ? undefined : { steering: { supported: true } },
    };
  }

  addSession(fields) {
    const session = {
      title: 'Untitled',
      said: '',
      updatedAt: new Date().toISOString(),
      ...fields,
      sessionId: randomUUID(),
    };
    this.sessions.set(session.sessionId, session);
    return session;
  }

  /** Each script answers one prompt. One that returns a string gives that as its stop reason. */
  will(...scripts) {
    this.scripts.push(...scripts);
  }

  prompt(index) {
    return eventually(`prompt ${index}`, () => this.prompts[index]);
  }
}
