import { statSync } from 'node:fs';
import { z } from 'zod';
import { size } from '../../i18n/format.ts';
import { code } from '../../i18n/markdown.ts';
import { t, verbatim } from '../../i18n/text.ts';
import { expandHome, realPath, tildePath } from '../../system/paths.ts';
import { defineTool, type Tool } from '../contract.ts';
import { assertSendable, type FileSender, readSendable } from './file-sender.ts';

export function sendFile(files: FileSender): Tool {
  return defineTool({
    name: 'send_file',
    description: 'Send a file to this chat. Images show inline.',
    input: z.object({ path: z.string().min(1) }),
    listed: true,
    editable: 'path',
    plan: (input, { sessionId, address, cwd, found, isSecret }) => {
      const path = realPath(expandHome(input.path), cwd);
      return {
        title: t('Send a file to this chat', '把文件发到本对话'),
        subject: tildePath(path),
        effects: [{ kind: 'read', path }],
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
