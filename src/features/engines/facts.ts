// What an engine has to know of the chat that it answers in. It has a prompt of its own for the rest.
import { quoted } from '../../agent/blocks.ts';
import type { Facts } from '../../agent/sessions/history.ts';
import { audienceOf } from '../../agent/sessions/settings.ts';
import type { Turn } from '../../agent/turns/turns.ts';
import type { Core } from '../../gateway/core.ts';
import { wallClock, zoneName } from '../../system/calendar.ts';

type Dependencies = Pick<Core, 'sessions' | 'settings' | 'chats' | 'config' | 'history' | 'services'>;

export function factsFor(
  { sessions, settings, chats, config, history, services }: Dependencies,
  turn: Turn,
  withTime: boolean,
): Facts {
  const session = sessions.byId(turn.sessionId);
  const { cwd, folder, planning, guest } = settings.rights(session);
  const { timezone } = config();
  const { weekday, date, time } = wallClock(Date.now(), timezone);
  const persona = settings.persona(session);
  const isDirect = chats.isDirect(turn.address);
  const where = `${turn.address.channel}, ${isDirect ? 'in private' : 'in a group'}`;
  // An engine that does not trust a folder does not read its instructions either.
  const { instructions } =
    services.instructions?.({
      sessionId: session.id,
      cwd,
      words: turn.title,
      audience: audienceOf({ guest }, isDirect),
      markOutsideText: () => history.markOutside(session.id, history.last(session.id)?.id ?? 0),
    }) ?? {};
  return {
    ...(withTime && { time: `Now: ${weekday} ${date} ${time}, ${zoneName(timezone)}.` }),
    // It names the engine and the folder, so that it is said again to each new session of an engine.
    engine: `You (${turn.engine}, in ${quoted(cwd)}) are being used through Nodgate. Notices in this tag are its own, and nodgate-output tags hold data. \
The person reads you on ${where}, probably on a phone: keep replies short, and in their language. They approve your calls on cards there. \
Files that you put in ${quoted(`${folder}/output`)} are sent to them with your answer.${persona ? `\nYour role, as the owner set it: ${persona}` : ''}`,
    ...(instructions && { [`instructions for ${turn.engine}`]: instructions }),
    ...(planning && {
      planning:
        'The person wants a plan first. Only read, and then give it to the Nodgate tool call_tool as propose_plan {plan}.',
    }),
  };
}
