// A step of a turn on an ACP agent: answer what it waits for, tell it what is new, and store what it does next. Its permission
// requests become ordinary calls, so the loop takes them through the gate, and a card outlives a restart like any other.
import { setImmediate } from 'node:timers/promises';
import { notice } from '../../agent/blocks.ts';
import type { Call } from '../../agent/calls/call.ts';
import type { AssistantBlock } from '../../agent/models/contract.ts';
import type { Entry } from '../../agent/sessions/history.ts';
import { joinsTurn } from '../../agent/sessions/mailbox.ts';
import type { Turn } from '../../agent/turns/turns.ts';
import type { Core } from '../../gateway/core.ts';
import { clipped } from '../../i18n/format.ts';
import { code } from '../../i18n/markdown.ts';
import { type Text, t } from '../../i18n/text.ts';
import { isOutage } from '../../store/faults.ts';
import { tildePath } from '../../system/paths.ts';
import type { CallContext, ToolResult } from '../../tools/contract.ts';
import type { PromptBlock } from './acp/protocol.ts';
import type { AgentEvent, MadeCall } from './conversation.ts';
import type { EngineSessions } from './engine-sessions.ts';
import { factsFor } from './facts.ts';
import { explained, stopNote } from './failures.ts';
import type { Link, Links } from './links.ts';
import { nearestThinking } from './options.ts';
import { perform } from './perform.ts';
import { CARRY_ON, promptFor, withCommandApart } from './prompt.ts';
import type { UnaskedChanges } from './unasked-changes.ts';

export interface StepDependencies
  extends Pick<
    Core,
    | 'db'
    | 'config'
    | 'log'
    | 'chats'
    | 'sessions'
    | 'settings'
    | 'turns'
    | 'calls'
    | 'cards'
    | 'history'
    | 'mailbox'
    | 'events'
    | 'gate'
    | 'mask'
    | 'outbox'
    | 'limits'
    | 'contextBuilder'
    | 'replies'
    | 'lifecycle'
    | 'progress'
    | 'services'
  > {
  engineSessions: EngineSessions;
  links: Links;
  unaskedChanges: UnaskedChanges;
}

type Settled = Call & { output: string };

function blocksOf(text: string, calls: MadeCall[] = []): AssistantBlock[] {
  return [
    ...(text ? [{ type: 'text', text } as const] : []),
    ...calls.map((call): AssistantBlock => ({ type: 'call', ...call })),
  ];
}

export class Steps {
  constructor(private readonly deps: StepDependencies) {}

  async request(stored: Turn, signal: AbortSignal): Promise<void> {
    const { db, calls, limits, contextBuilder } = this.deps;
    if (limits.apply(stored)) return;
    const settled = calls
      .unreported(stored.sessionId)
      .map((call) => ({ ...call, output: calls.heldOutput(call.id) ?? '' }));
    const turn = db.transaction(() => contextBuilder.append(stored, (...given) => factsFor(this.deps, ...given)));
    await this.#withLink(turn, signal, async (link) => {
      await this.#tell(turn, link, await this.#answer(turn, link, settled), signal);
      const event = await this.#next(turn, link, signal);
      if (event?.kind === 'failed') throw event.error;
      if (event?.kind === 'end') await this.deps.unaskedChanges.end(turn);
      signal.throwIfAborted();
      if (event) db.transaction(() => this.#store(turn, link, event));
    });
  }

  /** The agent compacts its own context, if it can. */
  async compact(turn: Turn, signal: AbortSignal): Promise<void> {
    const { lifecycle, outbox } = this.deps;
    await this.#withLink(turn, signal, async ({ conversation, definition: { label } }) => {
      const canCompact = conversation.session.commands?.includes('compact') ?? true;
      if (canCompact) await conversation.send([{ type: 'text', text: '/compact' }]);
      await conversation.until(() => !conversation.isPrompting || conversation.permissions.size > 0, signal);
      await conversation.cancel();
      const failed = conversation.events.splice(0).find((event) => event.kind === 'failed');
      if (failed) throw failed.error;
      signal.throwIfAborted();
      const text = canCompact
        ? t(`${label} has compacted its context.`, `${label} 已压缩上下文。`)
        : t(`${label} has no command for that.`, `${label} 没有压缩上下文的命令。`);
      outbox.send(turn.address, { text });
      lifecycle.end(turn, 'done');
    });
  }

  /** Runs one of the agent's calls, once the gate has cleared it. */
  async letRun({ callId }: CallContext, signal: AbortSignal): Promise<ToolResult> {
    const { sessions, turns, calls, history, links, unaskedChanges } = this.deps;
    const { turnId, sessionId, useId: id, tool: name, input, edited } = calls.byId(callId);
    const turn = turns.byId(turnId);
    try {
      if (!links.live(sessionId)) await links.close(sessionId);
      const link = await links.open(sessions.byId(sessionId), turn.engine ?? '');
      if (link.sentEntry === undefined)
        link.held = promptFor(this.#untold(turn, link), { seesImages: false, lacksResults: false });
      link.sentEntry ??= history.last(sessionId)?.id;
      await unaskedChanges.begin(turn, link.definition);
      return await perform(link.conversation, { id, name, input: Object(input) }, edited, signal);
    } finally {
      links.rest(sessionId);
    }
  }

  /** Runs in the transaction that ends a turn, or stores a reply. */
  noteTold({ sessionId }: Turn, link: Link): void {
    const { conversation, definition, cwd, sentEntry, held } = link;
    if (sentEntry === undefined) return;
    const isComplete = !conversation.hasUnsent && held.length === 0;
    this.deps.engineSessions.set(sessionId, definition.name, {
      remoteId: conversation.session.id,
      cwd,
      ...(isComplete && { toldEntry: sentEntry }),
    });
  }

  async #withLink(turn: Turn, signal: AbortSignal, work: (link: Link) => Promise<void>): Promise<void> {
    const { sessions, links, lifecycle, unaskedChanges, log } = this.deps;
    const name = turn.engine ?? '';
    try {
      const link = await links.open(sessions.byId(turn.sessionId), name);
      signal.throwIfAborted();
      await work(link);
    } catch (error) {
      if (signal.aborted || isOutage(error)) throw error;
      log.warn({ err: error, engine: name }, 'an engine failed');
      await links.close(turn.sessionId);
      await unaskedChanges.end(turn);
      lifecycle.pause(turn, explained(error, links.definition(name), turn.id));
    } finally {
      links.rest(turn.sessionId);
    }
  }

  /** Answers the requests whose calls have been settled. Returns what the agent must be told besides. */
  async #answer(turn: Turn, link: Link, settled: Settled[]): Promise<PromptBlock[]> {
    const { conversation } = link;
    const notes: PromptBlock[] = [];
    let isRedirected = false;
    for (const call of settled) {
      const { useId, state, output, answer, edited } = call;
      conversation.questions.get(useId)?.({ text: output, failed: state !== 'done', answer });
      conversation.questions.delete(useId);
      const permission = conversation.permissions.get(useId);
      if (!permission) continue;
      // Only a plan is done while its request is still open.
      permission.answer(state === 'done' ? 'allow' : 'reject');
      if (state === 'done' ? edited : this.#explains(turn, link, call))
        notes.push(notice(`About ${call.tool} ${clipped(call.subject, 200)}: ${output}`));
      isRedirected ||= state !== 'done' && notes.length > 0;
    }
    // A rejection has no field for its reason, and some agents end their turn on one. So the reason is a new prompt.
    if (isRedirected) await setImmediate().then(() => conversation.cancel());
    return notes;
  }

  /** The person's own words are always passed on. The policy's reason is given once, or the two could go round for ever. */
  #explains(turn: Turn, link: Link, { state, cardId }: Call): boolean {
    const decision = state === 'denied' && cardId !== undefined ? this.deps.cards.byId(cardId).decision : undefined;
    if (decision?.kind === 'deny') return !!decision.reason;
    if (link.explainedIn === turn.id || state === 'void') return false;
    link.explainedIn = turn.id;
    return true;
  }

  #untold({ sessionId }: Turn, { sentEntry, definition }: Link): Entry[] {
    const { history, engineSessions } = this.deps;
    return history.since(sessionId, sentEntry ?? engineSessions.get(sessionId, definition.name).toldEntry);
  }

  async #tell(turn: Turn, link: Link, notes: PromptBlock[], signal: AbortSignal): Promise<void> {
    const { sessions, settings, history, engineSessions, unaskedChanges } = this.deps;
    const { conversation, definition } = link;
    const { session: remote } = conversation;
    const reader = { seesImages: remote.connection.abilities.images, lacksResults: link.sentEntry === undefined };
    const news = [...notes, ...promptFor(this.#untold(turn, link), reader)];
    const lastEntry = history.last(turn.sessionId)?.id;
    const mustPrompt = !conversation.isBusy || conversation.hasUnsent;
    if (!conversation.isBusy) {
      const session = sessions.byId(turn.sessionId);
      const level = settings.chosenThinking(session);
      await remote.choose('model', engineSessions.modelOf(session, definition.name));
      await remote.choose(
        'thought_level',
        level && nearestThinking(remote.option('thought_level')?.options ?? [], level)?.value,
      );
    }
    await unaskedChanges.begin(turn, definition);
    signal.throwIfAborted();
    const isResumed = reader.lacksResults && turn.steps > 0;
    link.sentEntry = lastEntry;
    if (news.length === 0 && (!mustPrompt || conversation.isPrompting)) return;
    const whole = [
      ...link.held,
      ...(isResumed || (news.length === 0 && !conversation.hasUnsent) ? [CARRY_ON] : []),
      ...news,
    ];
    const { now, later } = conversation.isPrompting
      ? { now: whole, later: [] }
      : withCommandApart(whole, remote.commands);
    link.held = later;
    engineSessions.set(turn.sessionId, definition.name, { remoteId: remote.id, cwd: link.cwd });
    await conversation.send(now);
  }

  /** Nothing if a message has come first, which the next step passes on. */
  async #next(turn: Turn, { conversation }: Link, signal: AbortSignal): Promise<AgentEvent | undefined> {
    const { mailbox, events, progress } = this.deps;
    const hasMessage = (): boolean =>
      mailbox.waiting(turn.sessionId).some((each) => each.state === 'waking' && joinsTurn(each, turn));
    const preview = progress.preview(turn, signal);
    const onWake = (sessionId: number): void => void (sessionId === turn.sessionId && conversation.emit('changed'));
    if (conversation.text) preview.append(conversation.text);
    conversation.on('text', preview.append);
    events.on('wake', onWake);
    try {
      await conversation.until(() => conversation.events.length > 0 || hasMessage(), signal);
      signal.throwIfAborted();
      return conversation.events.shift();
    } finally {
      events.off('wake', onWake);
      conversation.off('text', preview.append);
      preview.close();
    }
  }

  #store(turn: Turn, link: Link, event: Exclude<AgentEvent, { kind: 'failed' }>): void {
    const { calls, replies, progress, gate, mask } = this.deps;
    const made = event.kind === 'calls' ? event.calls : event.kind === 'ran' ? [event.call] : [];
    const fault =
      event.kind === 'end'
        ? (stopNote(event.stopReason, link.definition) ?? this.#whySilent(turn, link, event.text))
        : undefined;
    link.sentEntry = replies.store(turn, { blocks: blocksOf(event.text, made), fault });
    this.noteTold(turn, link);
    if (event.kind !== 'ran') return;
    const { input } = event.call;
    const path = typeof input.path === 'string' ? tildePath(input.path) : undefined;
    const subject = String(input.command ?? path ?? input.url ?? input.query ?? input.title ?? '');
    const [call] = calls.latest(turn.id, 1);
    const text = gate.secrets.mask(mask(event.ended.output)) || '(no output)';
    if (call)
      calls.settle(call.id, event.ended.status === 'failed' ? 'failed' : 'done', { text }, clipped(subject, 500));
    progress.showCalls(turn);
  }

  /** Some agents end with no word when a call is rejected. After the person's own denial, the card says it all. */
  #whySilent(turn: Turn, { definition: { label } }: Link, text: string): Text | undefined {
    const [last] = this.deps.calls.latest(turn.id, 1);
    if (text || last?.state === 'denied') return undefined;
    if (last?.state !== 'refused') return t(`${label} finished without a reply.`, `${label} 已结束，没有给出回复。`);
    const what = code(clipped(last.subject || last.tool, 120));
    return t(`🚫 ${label} stopped, because ${what} is not allowed here.`, `🚫 ${label} 已停下：这里不允许 ${what}。`);
  }
}
