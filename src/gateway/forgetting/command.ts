import type { Session } from '../../agent/sessions/session.ts';
import type { Command } from '../../commands/contract.ts';
import { chooseSession, summaryOf } from '../../commands/session-list.ts';
import { caseless } from '../../i18n/format.ts';
import { type Text, t } from '../../i18n/text.ts';
import type { Core } from '../core.ts';
import { copiesHolding } from './copies.ts';
import type { Forgetter } from './forgetter.ts';
import { question } from './texts.ts';

/** The button names the id too, because the code of a pruned run can be used again. */
const CONFIRMED = /^(\w+)\s+confirm-(\d+)$/;

/** What to ask first, and the command that says yes. */
export function forgetQuestion(core: Core, session: Session): { text: Text; command: string } {
  const { turns, jobs } = core;
  const isRunning =
    turns.family(session.id).length > 0 || jobs.running().some(({ sessionId }) => sessionId === session.id);
  return {
    text: question(session, summaryOf(core, session), isRunning, copiesHolding(core, session)),
    command: `/forget ${session.code} confirm-${session.id}`,
  };
}

export function forgetCommand(core: Core, forgetter: Forgetter): Command {
  const { sessions } = core;
  return {
    name: 'forget',
    summary: t('Delete a session for good', '永久删除一个会话'),
    privateOnly: true,
    isOver: (args) => !sessions.byCode(args.split(' ')[0] ?? ''),
    run: (invocation) => {
      const { args, person, chat } = invocation;
      const [, code, id] = CONFIRMED.exec(caseless(args)) ?? [];
      if (code) {
        const session = sessions.byCode(code);
        if (session?.id !== Number(id)) return { toast: t('That session is already deleted.', '该会话已经删除。') };
        forgetter.begin(session, person, chat);
        return undefined;
      }
      const session = chooseSession(core, invocation, 'forget');
      if ('text' in session) return session;
      const { text, command } = forgetQuestion(core, session);
      return {
        text,
        buttons: [[{ label: t(`Delete ${session.code}`, `删除 ${session.code}`), command, style: 'danger' }]],
        typed: t(`To delete it, send \`${command}\``, `确定删除请发送 \`${command}\``),
      };
    },
  };
}
