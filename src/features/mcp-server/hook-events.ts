// The gateway's end of `nodgate hook`: a permission request becomes a card, and a finished run a notice.

import { basename } from 'node:path';
import { z } from 'zod';
import type { Address } from '../../channels/contract.ts';
import type { Core } from '../../gateway/core.ts';
import { clipped } from '../../i18n/format.ts';
import { code, plain } from '../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import { excerptOf, noticeFootnote, reportsOn } from '../../notify/notice.ts';
import { robotAddress } from '../../outbox/robots.ts';
import { type Rate, RateLimiter } from '../../system/rate-limiter.ts';
import type { Peer } from '../../system/socket.ts';
import { type DeskRequest, DeskRequests } from './desk-requests.ts';
import type { ExternalCalls } from './external-calls.ts';
import { ownersChat } from './owners-chat.ts';
import { hookPermission, hookPlan } from './permission.ts';

/** Keeps a hook that is stuck in a loop from flooding a phone. */
const NOTICE_RATE: Rate = { limit: 20, windowMs: 60_000 };

/** A longer input would fill many screens, and nobody should approve a request that is shown only in part. */
const MAX_INPUT_CHARS = 30_000;
const MAX_SESSIONS = 200;
/** Claude Code runs each of these alone, unless it is a command that only reads. */
const SERIAL_TOOLS = ['Bash', 'Edit', 'Write', 'NotebookEdit', 'ExitPlanMode', 'AskUserQuestion'];

const common = z.object({
  cwd: z.string().min(1).max(4096),
  session_id: z.string().max(200).nullish(),
  /** Set in a subagent. */
  agent_id: z.string().max(200).nullish(),
  transcript_path: z.string().nullish(),
});
const permissionRequest = common.extend({
  hook_event_name: z.literal('PermissionRequest'),
  tool_name: z.string().min(1),
  tool_input: z.unknown(),
});
const toolUsed = permissionRequest.extend({ hook_event_name: z.literal(['PostToolUse', 'PostToolUseFailure']) });
const stop = common.extend({ hook_event_name: z.literal('Stop'), last_assistant_message: z.string().nullish() });
export const hookEvent = z.discriminatedUnion('hook_event_name', [permissionRequest, toolUsed, stop]);

type HookEvent = z.infer<typeof hookEvent>;
type ToolEvent = z.infer<typeof permissionRequest | typeof toolUsed>;
type Decision = { behavior: 'allow'; updatedInput?: object } | { behavior: 'deny'; message: string };

interface Dependencies
  extends Pick<Core, 'db' | 'freshConfig' | 'mask' | 'log' | 'chats' | 'outbox' | 'people' | 'channels' | 'gate'> {
  externalCalls: ExternalCalls;
}

/** The event does not name its sender, but each program keeps its transcripts in its own folder. */
function senderOf({ transcript_path: path }: HookEvent): string {
  if (/[\\/]\.codex[\\/]/.test(path ?? '')) return 'Codex';
  return /[\\/]\.claude[\\/]/.test(path ?? '') ? 'Claude Code' : 'Claude Code / Codex';
}

function projectOf({ cwd }: HookEvent): string {
  return clipped(basename(cwd) || cwd, 40);
}

function askerOf({ session_id: id, agent_id: agent, cwd }: HookEvent): string {
  return `${id ?? cwd} ${agent ?? ''}`;
}

export class HookEvents {
  /** One session for each of the sender's sessions, so that none waits behind another's card. */
  readonly #sessions = new Map<string, number>();
  readonly #notices = new RateLimiter();
  readonly #desk = new DeskRequests();

  constructor(private readonly deps: Dependencies) {}

  /** Handles one event, sends the output for the hook to print if there is any, and closes the connection. */
  async serve(peer: Peer<HookEvent, unknown>): Promise<void> {
    const events = peer.messages[Symbol.asyncIterator]();
    const first = await events.next();
    if (first.done) return;
    const event = first.value;
    const disconnected = new AbortController();
    void events.next().then(() => disconnected.abort());
    try {
      const decision = await this.#handle(event, disconnected.signal);
      await this.deps.db.durable();
      if (decision) peer.send({ hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } });
    } finally {
      peer.close();
    }
  }

  async #handle(event: HookEvent, signal: AbortSignal): Promise<Decision | undefined> {
    if (event.hook_event_name === 'Stop') {
      this.#desk.finished(askerOf(event));
      return this.#notifyFinished(event);
    }
    const request = this.#requestIn(event);
    if (event.hook_event_name !== 'PermissionRequest')
      return this.#desk.ran(request) ? this.#notifyRan(event) : undefined;
    this.#desk.movedOn(request);
    const decision = await this.#desk.during(request, (answered) =>
      this.#ask(event, AbortSignal.any([signal, answered])),
    );
    if (decision?.behavior === 'deny') this.#desk.denied(request);
    return decision;
  }

  #requestIn(event: ToolEvent): DeskRequest {
    const { tool_name: tool, tool_input: input, cwd } = event;
    const command = tool === 'Bash' ? Object(input).command : undefined;
    const line = typeof command === 'string' ? this.deps.gate.analyse(command, { cwd, folder: cwd }) : undefined;
    const onlyReads = line
      ? line.plain && line.commands.every(({ readOnly }) => readOnly)
      : !SERIAL_TOOLS.includes(tool);
    // Codex shows no prompt of its own while the hook waits, so each of its requests stays open.
    return { asker: askerOf(event), tool, input, isParallel: onlyReads || senderOf(event) === 'Codex' };
  }

  #notifyRan(event: ToolEvent): undefined {
    const chat = ownersChat(this.deps);
    const [project, what] = [
      plain(projectOf(event)),
      code(clipped(String(Object(event.tool_input).command ?? event.tool_name), 100)),
    ];
    const text = t(
      `⚠️ ${project}: ${what} ran after all. It had been allowed at the computer before you denied it.`,
      `⚠️ ${project}：${what} 还是执行了。在你拒绝之前，电脑上已经批准了它。`,
    );
    if (chat) this.deps.outbox.send(chat, { text });
    return undefined;
  }

  async #ask(event: ToolEvent, signal: AbortSignal): Promise<Decision | undefined> {
    const { externalCalls, log } = this.deps;
    const { tool_name: tool, tool_input: input, cwd } = event;
    const chat = ownersChat(this.deps);
    if (!chat) {
      log.warn('a permission request was left at the desk: no private chat with an owner is known');
      return undefined;
    }
    // Approving a question would not answer it.
    if (tool === 'AskUserQuestion')
      return this.#notifyWaiting(event, chat, t('It has a question.', '它有问题要问你。'));
    if (JSON.stringify(input ?? {}).length > MAX_INPUT_CHARS) {
      const name = code(clipped(tool, 100));
      const why = t(`Its request for ${name} is too long to check here.`, `它的 ${name} 请求太长，不便在这里核对。`);
      return this.#notifyWaiting(event, chat, why);
    }
    const client = { sessionId: this.#sessionFor(event, chat), chat, name: senderOf(event) };
    const project = projectOf(event);
    const plan = tool === 'ExitPlanMode' ? hookPlan.input.safeParse({ ...Object(input), project }).data : undefined;
    const call = plan
      ? { tool: hookPlan.name, input: plan }
      : { tool: hookPermission.name, input: { tool, input, cwd, project } };
    const { state, text, edited } = await externalCalls.call(client, call, signal);
    if (state !== 'done') return state === 'denied' ? { behavior: 'deny', message: text } : undefined;
    // Claude Code leaves plan mode only if its input comes back. Codex refuses an answer that has one.
    const updatedInput = { ...Object(input), ...(edited !== undefined && { plan: Object(edited).plan }) };
    return { behavior: 'allow', ...(tool === 'ExitPlanMode' && { updatedInput }) };
  }

  #notifyWaiting(event: HookEvent, chat: Address, why: Text): undefined {
    const [sender, project] = [senderOf(event), plain(projectOf(event))];
    const heading = t(
      `⏸ **${project}: ${sender} is waiting at the computer**`,
      `⏸ **${project}：${sender} 正在电脑上等你**`,
    );
    if (this.#notices.take(NOTICE_RATE)) this.deps.outbox.send(chat, { text: joined([heading, why]) });
    return undefined;
  }

  #notifyFinished(event: z.infer<typeof stop>): undefined {
    const { db, freshConfig, mask, chats, outbox } = this.deps;
    if (!this.#notices.take(NOTICE_RATE)) return undefined;
    const [sender, project] = [senderOf(event), plain(projectOf(event))];
    const heading = t(`🏁 **${project}: ${sender} has finished**`, `🏁 **${project}：${sender} 已结束运行**`);
    const excerpt = excerptOf(mask(event.last_assistant_message ?? ''));
    const whole = joined([heading, excerpt !== '' && verbatim(excerpt)]);
    const { notify } = freshConfig();
    const chat = ownersChat(this.deps);
    // The event tells neither how long the run took nor whether it failed.
    const targets = Object.entries(notify.when === 'always' ? notify.targets : {}).filter(([, target]) =>
      chat ? reportsOn(target, chat) : !target.chats,
    );
    db.transaction(() => {
      if (chat) outbox.send(chat, { text: whole, footnote: targets.length > 0 ? noticeFootnote(targets) : undefined });
      for (const [name, target] of targets) {
        const robot = robotAddress(name);
        outbox.send(robot, { text: (target.includeAnswer ? whole : heading)[chats.language(chat ?? robot)] });
      }
    });
    return undefined;
  }

  #sessionFor({ session_id: id, cwd }: HookEvent, chat: Address): number {
    if (this.#sessions.size > MAX_SESSIONS) this.#sessions.clear();
    const key = id ?? cwd;
    const sessionId = this.#sessions.get(key) ?? this.deps.externalCalls.openSession(chat, { mode: 'ask' });
    this.#sessions.set(key, sessionId);
    return sessionId;
  }
}
