// Passes on what an engine reports beside its replies: its cost, its pictures, and requests that it takes back.
import { randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Tokens } from '../../agent/models/contract.ts';
import type { Core } from '../../gateway/core.ts';
import { imageFormat } from '../../system/images.ts';
import type { Conversation } from './conversation.ts';
import type { Definition } from './definitions.ts';
import type { EngineSessions } from './engine-sessions.ts';

const NO_TOKENS: Tokens = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };
/** Words that come outside a prompt have no end mark, so they are sent after this much silence. */
const SILENCE_MS = 2000;

export interface RelayDependencies
  extends Pick<Core, 'db' | 'log' | 'sessions' | 'turns' | 'calls' | 'cards' | 'budget' | 'outbox'> {
  engineSessions: EngineSessions;
}

export function relay(
  deps: RelayDependencies,
  sessionId: number,
  { conversation, definition: { name } }: { conversation: Conversation; definition: Definition },
): void {
  const { db, log, sessions, turns, calls, cards, budget, outbox, engineSessions } = deps;
  /** These run when the engine speaks, where nobody would catch an error. */
  const safely = (work: () => void): void => {
    try {
      db.transaction(work);
    } catch (error) {
      log.warn({ err: error, engine: name }, 'what an engine reported was not stored');
    }
  };
  const spend = (usd: number, tokens: Tokens): void => {
    const turn = turns.current(sessionId) ?? turns.latest(sessionId);
    if (turn) budget.record(turn, name, usd, tokens);
  };

  conversation.on('cost', (total) =>
    safely(() => {
      const known = engineSessions.get(sessionId, name).usd ?? total;
      engineSessions.set(sessionId, name, { usd: total });
      // A total that has fallen was begun again.
      if (total !== known) spend(total < known ? total : total - known, NO_TOKENS);
    }),
  );
  conversation.on(
    'usage',
    ({ inputTokens: input, outputTokens: output, cachedReadTokens: cacheRead, cachedWriteTokens: cacheWrite }) =>
      safely(() => spend(0, { input, output, cacheRead, cacheWrite })),
  );
  conversation.on('picture', (data) =>
    safely(() => {
      const [folder, format] = [join(sessions.byId(sessionId).folder, 'output'), imageFormat(data)];
      mkdirSync(folder, { recursive: true });
      if (format)
        writeFileSync(join(folder, `picture-${randomBytes(3).toString('hex')}.${format}`), data, { flag: 'wx' });
    }),
  );
  conversation.on('withdrawn', (useId) =>
    safely(() => {
      const call = calls.unreported(sessionId).find((each) => each.useId === useId);
      if (call)
        cards.voidAll(
          turns.byId(call.turnId).rootSessionId,
          ({ about }) => about.kind === 'call' && about.id === call.id,
        );
    }),
  );

  let silence: NodeJS.Timeout | undefined;
  const sendStrayText = (): void => {
    const text = conversation.text.trim();
    if (conversation.isBusy || !conversation.session.connection.isOpen || !text) return;
    conversation.text = '';
    safely(() => outbox.send(sessions.byId(sessionId).address, { text }, { sessionId }));
  };
  conversation.on('text', () => {
    clearTimeout(silence);
    if (!conversation.isPrompting) silence = setTimeout(sendStrayText, SILENCE_MS).unref();
  });
}
