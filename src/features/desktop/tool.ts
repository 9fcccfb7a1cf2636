import { z } from 'zod';
import type { Core } from '../../gateway/core.ts';
import { t } from '../../i18n/text.ts';
import { defineTool, type Tool } from '../../tools/contract.ts';
import { checkPrograms, detectDesktop } from './detect.ts';
import { previewOf, step } from './steps.ts';

const OFF = `Desktop control is off. Only the owner can turn it on, by adding "desktop": { "enabled": true } to \
config.json (see docs/abilities/desktop.md). Tell the person so.`;

export function desktopTool({ freshConfig, env }: Pick<Core, 'freshConfig' | 'env'>): Tool {
  return defineTool({
    name: 'desktop',
    description: `See this computer's screen, and use its mouse and keyboard. Take a screenshot first: x and y are its \
pixels. Steps run in order under one approval; end with a screenshot to see the result. Typing goes to the focused window.`,
    keywords:
      'desktop screen screenshot mouse click keyboard type scroll window gui 桌面 屏幕 截屏 截图 鼠标 点击 键盘 输入 窗口',
    input: z.object({ steps: z.array(step).min(1).max(12) }),
    covers: t('every screenshot, click and keystroke on the desktop', '桌面上的截屏、点击和键盘输入'),
    plan: ({ steps }, { audience, folder }) => {
      if (audience === 'guest') throw new Error('The desktop cannot be used in a session where a guest has spoken.');
      const settings = freshConfig().desktop;
      if (!settings.enabled) throw new Error(OFF);
      const desktop = detectDesktop(settings, env());
      checkPrograms(steps, desktop);
      const onlyScreenshots = steps.every(({ action }) => action === 'screenshot');
      return {
        title: onlyScreenshots
          ? t('Look at the screen', '查看屏幕')
          : t('Use the mouse and keyboard', '操作鼠标和键盘'),
        subject: steps.map(({ action }) => action).join(', '),
        // Screenshots too: the screen shows whatever is open, in scope or not.
        effects: [{ kind: 'control' }],
        preview: () => ({ ...previewOf(steps), fingerprint: settings.display }),
        run: async (signal) => (await import('./perform.ts')).perform(steps, desktop, folder, signal),
      };
    },
  });
}
