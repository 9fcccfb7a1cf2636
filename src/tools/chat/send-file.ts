import { statSync } from 'node:fs';
import { z } from 'zod';
import { size } from '../../i18n/format.ts';
import { code } from '../../i18n/markdown.ts';
import { t, verbatim } from '../../i18n/text.ts';
import { expandHome, isWithin, realPath, tildePath } from '../../system/paths.ts';
import { type CallContext, defineTool, type Tool } from '../contract.ts';
import { assertSendable, type FileSender, readSendable } from './file-sender.ts';

/** `isOwnOutput` says whether a real path is an earlier session's output that this caller may have again. */
export function sendFile(files: FileSender, isOwnOutput: (path: string, context: CallContext) => boolean): Tool {
  return defineTool({
    name: 'send_file',
    description: 'Send a file to this chat. Images show inline.',
    input: z.object({ path: z.string().min(1) }),
    listed: true,
    editable: 'path',
    plan: (input, context) => {
      const { sessionId, address, cwd, found, isSecret, scope } = context;
      const path = realPath(expandHome(input.path), cwd);
      const isEarlier = !scope.some((folder) => isWithin(path, folder.path)) && isOwnOutput(path, context);
      return {
        title: t('Send a file to this chat', '把文件发到本对话'),
        subject: tildePath(path),
        effects: [isEarlier ? { kind: 'read', path, isOwnOutput: true } : { kind: 'read', path }],
        atomic: true,
        preview: () => {
          const stats = statSync(path, { throwIfNoEntry: false });
          if (!stats) throw new Error(`${path} does not exist.`);
          assertSendable(path, stats);
          return { lines: [verbatim(code(tildePath(path)))] };
        },
        run: () => {
          const file = readSendable(path);
          const isCleared = isSecret(path) || found.some(({ kind }) => kind === 'secret');
          if (!isCleared && files.holdsSecret(file)) return { text: '', needs: [{ kind: 'secret', path }] };
          return {
            text: `Queued for the chat (${size(file.data.length)}). You will be told if it cannot be delivered.`,
            commit: () => files.send(sessionId, address, file),
          };
        },
      };
    },
  });
}
