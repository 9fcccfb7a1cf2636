import { z } from 'zod';
import { code } from '../../i18n/markdown.ts';
import { t, verbatim } from '../../i18n/text.ts';
import { isWithin, tildePath } from '../../system/paths.ts';
import { defineTool, type Tool } from '../../tools/contract.ts';
import { pathInput, resolvePath } from '../../tools/files/disk.ts';
import type { AgentStores } from '../stores.ts';

const LASTS = t(
  'Any command in this project can then read it, and send it to a site that you allow, until you remove it in /trust.',
  '此后该项目里的任何命令都能读取它，也能把它发往你允许的网站，直到你在 /trust 中移除。',
);

export function showSecretFile({
  sessions,
  settings,
  trust,
}: Pick<AgentStores, 'sessions' | 'settings' | 'trust'>): Tool {
  return defineTool({
    name: 'show_secret_file',
    description: "Ask to let a trusted project's sandboxed commands read one secret file, such as .env, from now on.",
    keywords: 'sandbox trust hidden env 沙箱 信任 机密 密钥',
    input: z.object({ path: pathInput }),
    barredFrom: ['automation', 'external'],
    plan: (input, context) => {
      const { containment } = settings.rights(sessions.byId(context.sessionId));
      const path = resolvePath(input.path, context);
      if (!containment?.trusted)
        throw new Error('This is not a trusted project, so nothing is hidden from its commands.');
      if (!context.scope.some((folder) => isWithin(path, folder.path)))
        throw new Error(`${path} is out of scope. Use run_bash with full_access.`);
      if (!context.isSecret(path)) throw new Error(`${path} is not a secret file, so it is not hidden as one.`);
      const isShown = trust.grants(containment.project, 'secret').includes(path);
      return {
        title: t('Show a secret file to commands', '向命令开放机密文件'),
        subject: tildePath(path),
        effects: isShown ? [] : [{ kind: 'show-secret', path }],
        atomic: true,
        preview: () => ({ lines: [verbatim(code(tildePath(path))), LASTS] }),
        run: () => ({
          text: `This project's commands can now read ${path}, but not change it. Values that look secret stay masked in their output.`,
          commit: () => trust.grant(containment.project, 'secret', path),
        }),
      };
    },
  });
}
