// A session as a Markdown document: what was said, and one line for each call. Results and reasoning are left out.
import { clipped, dollars } from '../../i18n/format.ts';
import { code, plain } from '../../i18n/markdown.ts';
import { type Language, t } from '../../i18n/text.ts';
import { wallClock } from '../../system/calendar.ts';
import { tildePath } from '../../system/paths.ts';
import { yieldIfDue } from '../../system/time-slicer.ts';
import type { AgentStores } from '../stores.ts';
import { type Block, messagesIn, spokenText } from './said.ts';
import type { Session } from './session.ts';

const [YOU, TASK, ASSISTANT] = [t('You', '你'), t('Task', '任务'), t('Assistant', '助手')];
const CODE = /(^ {0,3}(?:`{3,}|~{3,})[^`\n]*$[\s\S]*?(?:^ {0,3}(?:`{3,}|~{3,})[ \t]*$|(?![\s\S]))|`[^`\n]+`)/m;

type Dependencies = Pick<AgentStores, 'db' | 'config' | 'projects' | 'mask' | 'gate'>;

interface EntryRow {
  id: number;
  turnId: number;
  at: number;
  role: string;
  messagesFrom: number | null;
  blocks: string;
}

/** As a block quote, which nothing inside can end. No image or HTML in it loads when the file is opened. */
function quoted(markdown: string): string {
  return markdown
    .split(CODE)
    .map((part, at) => (at % 2 ? part : part.replace(/<(?=[a-z/!?])/gi, '&lt;').replaceAll('![', '!&#91;')))
    .join('')
    .replace(/\r\n?/g, '\n')
    .replace(/^/gm, '> ');
}

export async function exportSession(
  deps: Dependencies,
  session: Session,
  language: Language,
): Promise<{ name: string; markdown: string }> {
  const { db, config, projects, gate } = deps;
  const mask = (text: string): string => gate.secrets.mask(deps.mask(text));
  const dateOf = (at: number): string => wallClock(at, config().timezone).date;
  const heading = (who: string, at: number): string =>
    `## ${who} · ${dateOf(at)} ${wallClock(at, config().timezone).time}`;

  const project = projects.of(session);
  const facts = [
    code(session.code),
    session.address.channel,
    project && code(tildePath(project)),
    dollars(session.usd),
  ];
  const parts = [`# ${plain(mask(session.title ?? session.code))}`, facts.filter(Boolean).join(' · ')];
  const next = `SELECT id, turn_id AS turnId, created_at AS at, role, mail_from AS messagesFrom, blocks FROM history
    WHERE session_id = ? AND id > ? AND (role = 'assistant' OR mail_from IS NOT NULL) ORDER BY id LIMIT 1`;
  let answeringTurn: number | undefined;
  for (let entry = db.get<EntryRow>(next, session.id, 0); entry; entry = db.get(next, session.id, entry.id)) {
    const blocks: Block[] = JSON.parse(entry.blocks);
    if (entry.role === 'user') {
      for (const { who, text, files } of messagesIn(blocks.slice(entry.messagesFrom ?? 0))) {
        const isTask = session.permissions && parts.length === 2;
        parts.push(heading(who ? plain(who.name) : (isTask ? TASK : YOU)[language], entry.at));
        parts.push(...files.map((name) => `📎 ${code(name)}`), text && quoted(mask(text)));
        answeringTurn = undefined;
      }
    } else {
      if (answeringTurn !== entry.turnId) parts.push(heading(ASSISTANT[language], entry.at));
      answeringTurn = entry.turnId;
      const text = spokenText({ ...entry, blocks });
      const calls = db.all<{ tool: string; subject: string; state: string }>(
        'SELECT tool, subject, state FROM calls WHERE turn_id = ? AND entry_id = ? ORDER BY position, id',
        ...[entry.turnId, entry.id],
      );
      const lines = calls.map(({ tool, subject, state }) =>
        ['-', state === 'done' ? '✓' : '✗', code(tool), subject && code(clipped(mask(subject), 300))].join(' ').trim(),
      );
      parts.push(text && quoted(mask(text)), lines.join('\n'));
    }
    await yieldIfDue();
  }
  return {
    name: `session-${dateOf(session.activeAt)}-${session.code}.md`,
    markdown: `${parts.filter(Boolean).join('\n\n')}\n`,
  };
}
