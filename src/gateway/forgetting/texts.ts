// What the person is told. After the question, nothing quotes the session.
import { existsSync } from 'node:fs';
import type { Session } from '../../agent/sessions/session.ts';
import { code, plainText } from '../../i18n/markdown.ts';
import { joined, type Text, t } from '../../i18n/text.ts';
import { tildePath } from '../../system/paths.ts';

function folderStays({ folder }: Session): Text {
  const shown = code(tildePath(folder));
  return t(
    `The files in its folder stay, apart from temporary ones: ${shown}`,
    `会话文件夹里的文件会保留（临时文件除外）：${shown}`,
  );
}

/** `copies` are the copies of the database that go too. */
export function question(session: Session, summary: Text, isRunning: boolean, copies: string[]): Text {
  const [name, paths] = [code(session.code), copies.map((path) => code(tildePath(path)))];
  return joined(
    [
      joined([t(`🗑 **Delete session ${name} for good?**`, `🗑 **永久删除会话 ${name}？**`), summary]),
      joined([
        t(
          'Its messages, cards, session notes and /undo records are erased from this computer.',
          '它的消息、卡片、会话记忆和 /undo 记录将从这台电脑上抹除。',
        ),
        isRunning &&
          t('What it is still running is stopped, background jobs too.', '它正在进行的任务和后台作业会被停止。'),
        copies.length > 0 &&
          t(
            `These old database copies hold it too, and are deleted whole: ${paths.join(', ')}`,
            `这些旧的数据库副本里也有它，将整个删除：${paths.join('、')}`,
          ),
      ]),
      joined([
        existsSync(session.folder) ? folderStays(session) : t('Its folder holds no files.', '会话文件夹里没有文件。'),
        t(
          'Also kept: costs, project files, saved memories and schedules, what other sessions quoted, your backups, and the messages in the chat app.',
          '同样保留：花费、项目文件、已保存的记忆和定时任务、其他会话引用过的内容、你的备份，以及聊天应用里的消息。',
        ),
      ]),
    ],
    '\n\n',
  );
}

export function erasedText(session: Session, isFolderKept: boolean): Text {
  const name = code(session.code);
  return joined([
    t(`🗑 Session ${name} is deleted.`, `🗑 会话 ${name} 已删除。`),
    isFolderKept
      ? folderStays(session)
      : t('Its folder held no files, and is gone.', '会话文件夹里没有文件，已一并移除。'),
  ]);
}

export function delayedText(why: Text): Text {
  const { en, zh } = plainText(why);
  return t(
    `⚠️ The session is not fully erased yet. ${en} Nodgate keeps trying, and will say when it is done.`,
    `⚠️ 会话还没有彻底抹除。${zh} Nodgate 会继续尝试，完成后通知你。`,
  );
}
