// Builds the next user entry of the history from all that is new to the model: results, changed facts and messages.
import type { Containment } from '../../approval/containment.ts';
import { WEB } from '../../channels/contract.ts';
import type { Mode } from '../../config/schema.ts';
import { clipped } from '../../i18n/format.ts';
import { pack } from '../../outbox/address.ts';
import { wallClock, zoneName } from '../../system/calendar.ts';
import { escapeTags, lateOutput, notice, quoted } from '../blocks.ts';
import { type Call, isSettled } from '../calls/call.ts';
import type { ResultBlock, UserBlock } from '../models/contract.ts';
import type { Facts } from '../sessions/history.ts';
import { joinsTurn, type QueuedMessage } from '../sessions/mailbox.ts';
import { audienceOf } from '../sessions/settings.ts';
import { isFromPerson, lateCallNotice, ownWordsIn, senderIn, senderNotice } from '../stored-blocks.ts';
import type { AgentStores } from '../stores.ts';
import type { Turn } from '../turns/turns.ts';
import { waysFact } from './ways.ts';

const PENDING = `Pending: this has not run. It, or a call before it, awaits the person's decision, and you will be given \
the result afterwards. Do not call it again or work around it. Go on with what does not depend on it; if nothing is left \
and nothing new was asked, end your reply with no text, since the card says it all. If it is no longer wanted, ask the person to deny it.`;

const UNDER_WAY = 'Pending: its subtasks are at work, and you will be given the result. Do not call it again.';

/** After so long a wait, as for a card or an unreachable model, the model is told the time again. */
const TIME_IS_STALE_MS = 15 * 60_000;

const MODES: Record<Mode, string> = {
  ask: 'reads in scope run at once; writes and other commands ask the person',
  'auto-edit': 'reads and writes in scope run at once; other commands ask the person',
  'full-auto': 'almost nothing asks the person, so take care with what cannot be undone',
  custom: "the owner's rules decide what asks",
};

type Dependencies = Pick<
  AgentStores,
  | 'contextProviders'
  | 'agents'
  | 'sessions'
  | 'settings'
  | 'history'
  | 'mailbox'
  | 'calls'
  | 'addresses'
  | 'turns'
  | 'chats'
  | 'config'
  | 'probe'
>;

export class ContextBuilder {
  constructor(private readonly deps: Dependencies) {}

  /**
   * Call inside a transaction. Returns the updated turn, which answers in the chat of the latest message.
   * An engine with a prompt of its own gives the facts that it wants, in place of the usual ones.
   */
  append(turn: Turn, factsOf?: (turn: Turn, withTime: boolean) => Facts): Turn {
    const { history, mailbox, calls, turns } = this.deps;
    const unreported = calls.unreported(turn.sessionId);
    const results = unreported.filter(({ told }) => told === 'nothing').map((call) => this.#result(call));
    const late = unreported
      .filter((call) => call.told === 'pending' && isSettled(call))
      .flatMap((call) => this.#late(call));
    const messages = mailbox.waiting(turn.sessionId).filter((each) => joinsTurn(each, turn));
    // The console shows a turn wherever it answers, so writing there does not take it from an owner's private chat.
    const staysForConsole =
      turn.person?.owner && turn.address.channel !== WEB && this.deps.chats.isDirect(turn.address);
    const latest = messages.findLast(
      ({ person, state, address }) => person && state === 'waking' && !(staysForConsole && address.channel === WEB),
    );
    // To look again because a person has asked again is not going round in circles.
    if (turn.steps > 0 && messages.some(({ person }) => person)) calls.forgetResults(turn.id);
    if (latest && pack(latest.address) !== pack(turn.address)) turns.moveTo(turn.id, latest.address);
    const current = { ...turn, address: latest?.address ?? turn.address };

    const hasWaited = Date.now() - (history.last(turn.sessionId)?.at ?? 0) > TIME_IS_STALE_MS;
    const withTime = messages.length > 0 || turn.compactions > 0 || hasWaited;
    const known = factsOf?.(current, withTime) ?? this.#facts(current, withTime);
    const news = history.takeNewFacts(turn.sessionId, known);
    const facts = news.length > 0 ? [notice(news.join('\n'))] : [];
    const own = [...results, ...late, ...facts];
    const blocks = [...own, ...messages.flatMap((each) => this.#take(each, turn))];
    if (blocks.length > 0)
      history.append(turn, { role: 'user', blocks }, { messagesFrom: messages.length > 0 ? own.length : undefined });
    return current;
  }

  #take({ id, person }: QueuedMessage, { rootSessionId, person: starter }: Turn): UserBlock[] {
    const blocks = this.deps.mailbox.take(id);
    if (person?.owner) this.deps.addresses.ownerWrote(rootSessionId, blocks.map(ownWordsIn).join('\n'));
    // A message with no sender is taken to be from whoever began the turn.
    const isNamed = blocks.some((block) => block.type === 'text' && senderIn(block.text));
    const needsName = person && person.id !== starter?.id && !isNamed && blocks.some(isFromPerson);
    return needsName ? [senderNotice(person), ...blocks] : blocks;
  }

  #result(call: Call): ResultBlock {
    const { calls } = this.deps;
    if (!isSettled(call)) {
      calls.markReportedPending(call.id);
      return {
        type: 'result',
        callId: call.useId,
        text: call.state === 'delegated' ? UNDER_WAY : PENDING,
        failed: false,
      };
    }
    const { text, images } = calls.takeResult(call.id);
    return {
      type: 'result',
      callId: call.useId,
      text: escapeTags(editNote(call) + text),
      images,
      failed: call.state !== 'done',
    };
  }

  #late(call: Call): UserBlock[] {
    const { text, images = [] } = this.deps.calls.takeResult(call.id);
    const which = `${call.tool} ${clipped(quoted(call.input), 200)}`;
    return [
      lateCallNotice(call.useId, which, call.state),
      lateOutput(editNote(call) + text),
      ...images.map((image): UserBlock => ({ type: 'image', ...image })),
    ];
  }

  #facts(turn: Turn, withTime: boolean): Facts {
    const { sessions, settings, chats, config, contextProviders, agents, history, probe } = this.deps;
    const session = sessions.byId(turn.sessionId);
    const {
      sessionId,
      mode,
      cwd,
      folder,
      scope,
      guest,
      planning,
      containment,
      exactCommands = [],
    } = settings.rights(session);
    const added = scope.filter(({ path, readOnly }) => readOnly || (path !== cwd && path !== folder));
    const { timezone, notify } = config();
    const facts: Facts = {
      chat: `Chat: ${turn.address.channel}, ${chats.isDirect(turn.address) ? 'private' : 'a group'}. System: ${process.platform}.`,
      language: `Chat language: ${chats.language(turn.address) === 'zh' ? 'Chinese' : 'English'}.`,
      model: `Model: ${turn.model}, thinking ${settings.thinking(session)}.`,
      mode:
        guest === undefined
          ? `Approval mode: ${mode} (${MODES[mode]}). Only the owner changes it, with /mode.${sandboxFact(probe.works() ? containment : undefined)}`
          : 'A guest has spoken here: only the session folder is in scope, and an owner must approve each change, script or look at the computer.',
      folders: `Working folder: ${quoted(cwd)}. Session folder, with input/ work/ output/ tmp/: ${quoted(folder)}.`,
      scope: `Also in scope: ${added.map(({ path, readOnly }) => quoted(path) + (readOnly ? ' (read-only)' : '')).join(', ') || 'nothing'}.`,
      ...(exactCommands.length > 0 && {
        commands: `These run unasked, if given to run_bash exactly so: ${exactCommands.map(quoted).join(', ')}.`,
      }),
      ways: waysFact(turn, session, planning === true, agents),
      targets: `Group robots: ${Object.keys(notify.targets).map(quoted).join(', ') || 'none'}.`,
    };
    const audience = audienceOf({ guest }, chats.isDirect(turn.address));
    const markOutsideText = (): void => history.markOutside(session.id, history.last(session.id)?.id ?? 0);
    const request = { sessionId, cwd, audience, words: turn.title, markOutsideText };
    for (const provide of contextProviders) Object.assign(facts, provide(request));
    if (!withTime) return facts;
    const { weekday, date, time } = wallClock(Date.now(), timezone);
    return { time: `Now: ${weekday} ${date} ${time}, ${zoneName(timezone)}.`, ...facts };
  }
}

function editNote({ edited, input }: Call): string {
  return edited ? `[The person edited this call. Its input became: ${clipped(quoted(input), 4000)}]\n` : '';
}

/** It is part of the mode's fact, so that the end of trust is told as a change of that. */
function sandboxFact(containment: Containment | undefined): string {
  if (!containment) return '';
  const project = quoted(containment.project);
  const lead = containment.trusted
    ? `But ${project} is a trusted project: edits in it and any command run at once, and can be undone. Commands run`
    : 'Commands run';
  return ` ${lead} in a sandbox. It writes only ${project} and $TMPDIR; .git is read-only; the rest of the home is hidden, \
and so are secret files such as .env until show_secret_file; /tmp is emptied after each command. A new host asks the person by itself. For anything else (commit, \
push, sudo, docker) set full_access, which asks each time, so join such steps in one call.`;
}
