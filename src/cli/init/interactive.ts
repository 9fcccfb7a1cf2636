// `nodgate init` with prompts, from the language to a running gateway.
import { isGatewayRunning } from '../../gateway/control.ts';
import { joined, t, verbatim } from '../../i18n/text.ts';
import { languageIn } from '../output.ts';
import { type Flags, presetsOf } from './flags.ts';
import { pairOwners } from './pairing.ts';
import { Screen } from './screen.ts';
import { type InitContext, NEXT_STEPS, savedIn } from './sections.ts';
import { channelStep, folderStep, modelStep, robotStep, skillsStep } from './steps.ts';

async function pickLanguage({ store }: InitContext, screen: Screen): Promise<void> {
  const before = screen.language;
  screen.language = await screen.choose(
    verbatim('Language / 语言'),
    [
      { value: 'en', label: verbatim('English') },
      { value: 'zh', label: verbatim('中文') },
    ],
    before,
  );
  // Saved only if it changed: while the setting is `auto`, each person gets their own language.
  if (screen.language !== before) store.write(['language'], screen.language);
}

export async function interactive({ home, store }: InitContext, flags: Flags): Promise<number> {
  const presets = presetsOf(flags);
  const screen = new Screen(languageIn(store.current), store.secrets);
  const context = { home, store, screen };
  process.on('SIGINT', screen.interrupt);
  screen.open('Nodgate');
  if (!flags.language) await pickLanguage(context, screen);
  screen.say(
    t(
      '↑ ↓ and Enter choose. Each step is saved as you go, and Ctrl-C leaves.',
      '用 ↑ ↓ 选择，回车确认。每一步都会立即保存，Ctrl-C 可随时退出。',
    ),
  );

  await modelStep(context, presets.provider);
  await channelStep(context, presets.channel);
  await folderStep(context);
  await skillsStep(context);
  await robotStep(context, presets.robot);
  // Pairing is last: the first message can follow at once, and the folder should be set by then.
  const temporary = await pairOwners(context);

  const isRunning = !temporary && (await isGatewayRunning(home));
  screen.say(joined([savedIn(context), !isRunning && NEXT_STEPS], '\n\n'));
  const starts = !isRunning && (await screen.confirm(t('Start Nodgate now?', '现在启动 Nodgate 吗？')));
  await temporary?.stop();
  process.off('SIGINT', screen.interrupt);
  if (isRunning) screen.close(t('Nodgate is running, and has taken up the changes.', 'Nodgate 正在运行，改动已生效。'));
  else
    screen.close(
      starts ? t('Starting. Send it a message.', '正在启动。给它发条消息试试吧。') : t('Done.', '配置完成。'),
    );
  return starts ? (await import('../start.ts')).start() : 0;
}
