// Stores an engine's reply. Call it in a transaction, so that the reply, its calls and what the chat shows commit together.
import type { Text } from '../../i18n/text.ts';
import { isSettled } from '../calls/call.ts';
import { type AssistantBlock, textOfReply } from '../models/contract.ts';
import type { AgentStores } from '../stores.ts';
import { failureKey, titled } from './lifecycle.ts';
import type { Progress } from './progress.ts';
import { checkOf, policyOf, textForChat } from './turn-policy.ts';
import type { Turn } from './turns.ts';

export interface Reply {
  blocks: AssistantBlock[];
  /** What it said of its progress, outside the text. */
  notes?: string[];
  /** How many tokens the provider counted, the reply included. */
  measured?: number;
  /** Why it is no proper answer, for the person. */
  fault?: Text;
}

interface Dependencies
  extends Pick<AgentStores, 'sessions' | 'turns' | 'calls' | 'history' | 'toolbox' | 'outbox' | 'chats'> {
  progress: Progress;
}

export class Replies {
  constructor(private readonly deps: Dependencies) {}

  /** Whether a call of the session still waits, as for a card. */
  isWaiting({ sessionId }: Turn): boolean {
    return this.deps.calls.unreported(sessionId).some((call) => !isSettled(call));
  }

  /** Returns the id of its entry in the history. */
  store(turn: Turn, reply: Reply): number {
    const { sessions, turns, calls, history, progress, toolbox, outbox, chats } = this.deps;
    const { sessionId, address } = turn;
    const { blocks, measured, fault } = reply;
    const text = textOfReply(reply);
    const made = blocks.flatMap((block) =>
      block.type === 'call' ? [{ useId: block.id, ...toolbox.unwrap(block) }] : [],
    );
    const said = textForChat(turn, text, made.length === 0 && !this.isWaiting(turn));

    const entryId = history.append(turn, { role: 'assistant', blocks }, { measured });
    calls.plan(turn, entryId, made);
    turns.replied(
      turn,
      fault ? 'failed' : 'done',
      `${fault?.[chats.language(address)] ?? ''}\n${said || policyOf(turn).replies === 'caller' ? text : ''}`.trim(),
    );
    // An answer that /verify has yet to check is sent silently. The check's result then notifies the person.
    const tone = made.length > 0 ? 'remark' : checkOf(turn, sessions.byId(sessionId)) ? 'quiet' : undefined;
    if (said)
      outbox.send(address, { text: said, tone, recorded: !policyOf(turn).child }, { sessionId: turn.rootSessionId });
    const notes = textForChat(turn, reply.notes?.join('\n\n') ?? '', false);
    if (notes) outbox.send(address, { text: notes, tone: 'remark' }, { sessionId: turn.rootSessionId });
    if (fault && policyOf(turn).explains)
      outbox.send(address, titled(turn, { text: fault }), { key: failureKey(turn) });
    progress.dropPreview(turn);
    return entryId;
  }
}
