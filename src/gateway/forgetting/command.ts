import type { Command } from '../../commands/contract.ts';
import { chooseSession, summaryOf } from '../../commands/session-list.ts';
import { caseless } from '../../i18n/format.ts';
import { t } from '../../i18n/text.ts';
import type { Core } from '../core.ts';
import { copiesHolding } from './copies.ts';
import type { Forgetter } from './forgetter.ts';
import { question } from './texts.ts';

/** The button names the id too, because the code of a pruned run can be used again. */
const CONFIRMED = /^(\w+)\s+confirm-(\d+)$/;

export function forgetCommand(core: Core, forgetter: Forgetter): Command {
  const { sessions, turns, jobs } = core;
  return {
    name: 'forget',
    summary: t('Delete a session for good', '永久删除一个会话'),
    privateOnly: true,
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
      const isRunning =
        turns.family(session.id).length > 0 || jobs.running().some(({ sessionId }) => sessionId === session.id);
      const command = `/forget ${session.code} confirm-${session.id}`;
      return {
        text: question(session, summaryOf(core, session), isRunning, copiesHolding(core, session)),
        buttons: [[{ label: t(`Delete ${session.code}`, `删除 ${session.code}`), command, style: 'danger' }]],
        typed: t(`To delete it, send \`${command}\``, `确定删除请发送 \`${command}\``),
      };
    },
  };
}
