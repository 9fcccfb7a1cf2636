// Turns what an agent sends during its prompts into a queue of events, each of which becomes one reply of a turn.
// All of this is in memory. After a restart, the stored calls and history are enough to go on.
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import type { CallResult } from '../../agent/calls/call.ts';
import { pause } from '../../system/pause.ts';
import {
  type Content,
  formRequest,
  type PermissionOption,
  type PromptBlock,
  type Prompted,
  permissionRequest,
  prompted,
  steered,
  type Update,
} from './acp/protocol.ts';
import type { RemoteSession } from './acp/remote-session.ts';
import { isOver, type MergedCall, merged, NO_CALL } from './acp/tool-calls.ts';
import { contentOf, questionsOf } from './forms.ts';
import { AGENTS_CALL, type Match, type MatchedCall, matchOf, OWN_CALL, UNREADABLE } from './matching.ts';

const CANCEL_WITHIN_MS = 3000;
const DETAILS_WITHIN_MS = 500;
const MAX_PLAN_STEPS = 15;

export type MadeCall = MatchedCall & { id: string };

/** `text` is what the agent said since the event before. */
export type AgentEvent = { text: string } & (
  | { kind: 'calls'; calls: MadeCall[] }
  /** It did this without asking. */
  | { kind: 'ran'; call: MadeCall; ended: MergedCall }
  | { kind: 'end'; stopReason: string }
  | { kind: 'failed'; error: unknown }
);

export interface Permission {
  call: MadeCall;
  toolCallId: string;
  answer(how: 'allow' | 'reject' | 'cancel'): void;
}

export type Answer = CallResult & { failed: boolean; answer?: string };

interface Events {
  /** The queue or a tool call has changed. */
  changed: [];
  text: [delta: string];
  picture: [data: Buffer];
  /** The agent no longer waits for this call. */
  withdrawn: [useId: string];
  cost: [totalUsd: number];
  usage: [NonNullable<Prompted['usage']>];
}

function withId(call: MatchedCall, prefix: string): MadeCall {
  return { ...call, id: prefix + randomUUID().replaceAll('-', '') };
}

/** Never `allow_always`, which the agent would remember, and then not ask again. */
function outcomeOf(how: Parameters<Permission['answer']>[0], options: PermissionOption[]): object {
  const optionId = how === 'cancel' ? undefined : options.find(({ kind }) => kind === `${how}_once`)?.optionId;
  return { outcome: optionId === undefined ? { outcome: 'cancelled' } : { outcome: 'selected', optionId } };
}

export class Conversation extends EventEmitter<Events> {
  readonly events: AgentEvent[] = [];
  /** By the id of the stored call. */
  readonly permissions = new Map<string, Permission>();
  readonly questions = new Map<string, (answer: Answer) => void>();
  readonly withdrawn = new Set<string>();
  /** What it has said since the last event. */
  text = '';
  #calls = new Map<string, MergedCall>();
  readonly #asked = new Set<string>();
  #messageId: string | undefined;
  #prompt: Promise<void> | undefined;
  #unsent: PromptBlock[] = [];

  constructor(readonly session: RemoteSession) {
    super();
    session.onUpdate = (update) => this.#follow(update);
    Object.assign(session.connection.rpc.handlers.requests, {
      'session/request_permission': (params: unknown, signal: AbortSignal) => this.#askPermission(params, signal),
      'elicitation/create': (params: unknown, signal: AbortSignal) => this.#askForm(params, signal),
    });
  }

  get isPrompting(): boolean {
    return this.#prompt !== undefined;
  }

  get isBusy(): boolean {
    return this.isPrompting || this.events.length > 0;
  }

  get hasUnsent(): boolean {
    return this.#unsent.length > 0;
  }

  toolCall(toolCallId: string): MergedCall {
    return this.#calls.get(toolCallId) ?? NO_CALL;
  }

  /** Begins a prompt, or joins the one that runs. An agent that cannot be steered gets it when that one ends. */
  async send(prompt: PromptBlock[]): Promise<void> {
    const { connection, id: sessionId } = this.session;
    if (this.isPrompting && connection.abilities.steering) {
      const params = { sessionId, prompt, _meta: { steering: { idleBehavior: 'promptRequired' } } };
      const answer = await connection.rpc.request('_session/steering', params).catch(() => undefined);
      if (steered.safeParse(answer).success) return;
    }
    this.#unsent.push(...prompt);
    if (this.isPrompting) return;
    const last = this.events.at(-1);
    if (last?.kind === 'end') this.text = `${this.events.pop()?.text}\n\n`;
    this.#prompt = this.#run();
  }

  /** Ends the prompt that runs. An agent that goes on regardless is closed. */
  async cancel(): Promise<void> {
    const { connection, id: sessionId } = this.session;
    if (!this.#prompt) return;
    connection.rpc.notify('session/cancel', { sessionId });
    // A request that is still queued must not become a call, or the agent would be asked to make it again.
    for (const [useId, permission] of this.permissions) {
      if (this.#queuedAt(useId) < 0) permission.answer('cancel');
      else this.#withdraw(useId);
    }
    const ended = new AbortController();
    void this.#prompt.then(() => ended.abort());
    await pause(CANCEL_WITHIN_MS, ended.signal);
    if (!ended.signal.aborted) await connection.close();
  }

  /** Has Nodgate's own tools run these calls, and resolves to their results. */
  call(calls: MatchedCall[], signal: AbortSignal): Promise<Answer[]> {
    if (!this.isPrompting)
      return Promise.resolve(calls.map(() => ({ text: 'Not run: no task is in hand.', failed: true })));
    const made = calls.map((call) => withId(call, OWN_CALL));
    const answers = made.map(({ id }) => new Promise<Answer>((resolve) => this.questions.set(id, resolve)));
    signal.addEventListener('abort', () => {
      for (const { id } of made) this.#withdraw(id);
    });
    this.#push({ kind: 'calls', calls: made, text: this.#takeText() });
    return Promise.all(answers);
  }

  /** Resolves to the first value that `look` gives, or to nothing once `signal` aborts. */
  async until<Found>(look: () => Found | undefined | false, signal: AbortSignal): Promise<Found | undefined> {
    for (;;) {
      const found = look();
      if (found || signal.aborted) return found || undefined;
      await once(this, 'changed', { signal }).catch(() => {});
    }
  }

  async #run(): Promise<void> {
    const { connection, id: sessionId } = this.session;
    let last: AgentEvent;
    try {
      let stopReason = 'end_turn';
      while (this.hasUnsent && stopReason !== 'cancelled') {
        await this.session.settled();
        if (this.text) this.text = `${this.text.trimEnd()}\n\n`;
        const answer = prompted.parse(
          await connection.rpc.request('session/prompt', { sessionId, prompt: this.#unsent.splice(0) }),
        );
        if (answer.usage) this.emit('usage', answer.usage);
        stopReason = answer.stopReason;
        for (const id of [...this.permissions.keys(), ...this.questions.keys()]) this.#withdraw(id);
      }
      last = { kind: 'end', stopReason, text: this.#takeText() };
    } catch (error) {
      last = { kind: 'failed', error, text: this.#takeText() };
    }
    this.#prompt = undefined;
    this.#calls = new Map([...this.#calls].filter(([id]) => this.#asked.has(id)).slice(-10));
    this.#push(last);
  }

  #takeText(): string {
    const { text } = this;
    this.text = '';
    return text.trim();
  }

  #push(event: AgentEvent): void {
    this.events.push(event);
    this.emit('changed');
  }

  #queuedAt(useId: string): number {
    return this.events.findIndex((event) => event.kind === 'calls' && event.calls.some(({ id }) => id === useId));
  }

  #withdraw(useId: string): void {
    const [permission, question] = [this.permissions.get(useId), this.questions.get(useId)];
    if (!(permission ?? question) || !this.session.connection.isOpen) return;
    permission?.answer('cancel');
    this.questions.delete(useId);
    question?.({ text: 'Withdrawn.', failed: true });
    this.withdrawn.add(useId);
    const queued = this.#queuedAt(useId);
    if (queued < 0) this.emit('withdrawn', useId);
    else this.text = `${this.events.splice(queued, 1)[0]?.text}\n\n${this.text}`.trimStart();
  }

  #follow(update: Update): void {
    if (update.sessionUpdate === 'agent_message_chunk') this.#followMessage(update.content, update.messageId);
    else if (update.sessionUpdate === 'plan') this.#followPlan(update.entries);
    else if (update.sessionUpdate === 'usage_update') this.emit('cost', update.cost.amount);
    else if ('toolCallId' in update)
      this.#followCall(update.toolCallId, merged(this.toolCall(update.toolCallId), update));
  }

  #followMessage(content: Content, messageId: string | undefined): void {
    if (content.type === 'image') {
      this.emit('picture', Buffer.from(content.data, 'base64'));
      return;
    }
    const gap = messageId !== this.#messageId && /\S$/.test(this.text.slice(-1)) ? '\n\n' : '';
    const delta = gap + (content.type === 'text' ? content.text : content.uri);
    this.#messageId = messageId;
    this.text += delta;
    this.emit('text', delta);
  }

  /** The text stays where it is, since a plan's last update often follows the answer. */
  #followPlan(entries: { content: string; status: string }[]): void {
    const steps = entries.slice(0, MAX_PLAN_STEPS).map(({ content, status }) => ({ step: content, status }));
    const calls = [withId({ name: 'update_plan', input: { steps } }, OWN_CALL)];
    if (this.isPrompting && steps.length > 0) this.#push({ kind: 'calls', calls, text: '' });
  }

  #followCall(toolCallId: string, call: MergedCall): void {
    const hasJustEnded = isOver(call) && !isOver(this.toolCall(toolCallId));
    this.#calls.set(toolCallId, call);
    const match = hasJustEnded && this.isPrompting && !this.#asked.has(toolCallId) ? matchOf(call) : 'harmless';
    if (typeof match === 'string') this.emit('changed');
    else this.#push({ kind: 'ran', call: withId(match, AGENTS_CALL), ended: call, text: this.#takeText() });
  }

  async #askPermission(params: unknown, signal: AbortSignal): Promise<object> {
    const { toolCall, options } = permissionRequest.parse(params);
    const toolCallId = toolCall.toolCallId || randomUUID();
    const known = { ...merged(this.toolCall(toolCallId), toolCall), status: 'pending' };
    this.#calls.set(toolCallId, known);
    this.#asked.add(toolCallId);
    const match = await this.#matchWhenWhole(toolCallId);
    if (signal.aborted) return outcomeOf('cancel', options);
    // Outside a prompt there is no turn, and so nobody to ask.
    if (match === 'mode' || !this.isPrompting) return outcomeOf('reject', options);
    if (match === 'harmless') return outcomeOf('allow', options);
    const call = withId(match, match.name === 'propose_plan' ? OWN_CALL : AGENTS_CALL);
    signal.addEventListener('abort', () => this.#withdraw(call.id));
    return new Promise((resolve) => {
      const answer: Permission['answer'] = (how) => {
        this.permissions.delete(call.id);
        resolve(outcomeOf(how, options));
      };
      this.permissions.set(call.id, { call, toolCallId, answer });
      this.#push({ kind: 'calls', calls: [call], text: this.#takeText() });
    });
  }

  /** An agent may ask a moment before it says what about. */
  async #matchWhenWhole(toolCallId: string): Promise<Match> {
    const match = (): Match => matchOf(this.toolCall(toolCallId));
    const isWhole = (): boolean => Object(match()).name !== UNREADABLE;
    await this.until(isWhole, AbortSignal.timeout(DETAILS_WITHIN_MS));
    return match();
  }

  async #askForm(params: unknown, signal: AbortSignal): Promise<object> {
    const form = formRequest.safeParse(params).data;
    const questions = form ? questionsOf(form) : [];
    if (!form || questions.length === 0) return { action: 'decline' };
    const answers = (await this.call(questions, signal)).map(({ answer }) => answer);
    return answers.some(Boolean) ? { action: 'accept', content: contentOf(form, answers) } : { action: 'decline' };
  }
}
