// `nodgate init` with prompts, from the language to a running gateway.
import { isGatewayRunning } from '../../gateway/control.ts';
import { joined, t, verbatim } from '../../i18n/text.ts';
import { languageIn } from '../output.ts';
import { type Flags, presetsOf } from './flags.ts';
import { pairOwners } from './pairing.ts';
import { Screen } from './screen.ts';
import { type Home, NEXT, savedIn } from './sections.ts';
import { channelStep, folderStep, modelStep, robotStep } from './steps.ts';

async function pickLanguage({ store }: Home, screen: Screen): Promise<void> {
  const before = screen.language;
  screen.language = await screen.choose(
    verbatim('Language / 语言'),
    [
      { value: 'en', label: verbatim('English') },
      { value: 'zh', label: verbatim('中文') },
    ],
    before,
  );
  // Left on auto, each chat gets its own person's language.
  if (screen.language !== before) store.write(['language'], screen.language);
}

export async function guided(place: Home, flags: Flags): Promise<number> {
  const { home, store } = place;
  const presets = presetsOf(flags);
  const screen = new Screen(languageIn(store.current), store.secrets);
  const desk = { ...place, screen };
  process.on('SIGINT', screen.interrupt);
  screen.open('Nodgate');
  if (!flags.language) await pickLanguage(place, screen);
  screen.say(
    t(
      '↑ ↓ and Enter choose. Each step is saved as you go, and Ctrl-C leaves.',
      '用 ↑ ↓ 选择，回车确认。每一步都会立即保存，Ctrl-C 可随时退出。',
    ),
  );

  await modelStep(desk, presets.provider);
  await channelStep(desk, presets.channel);
  await folderStep(desk);
  await robotStep(desk, presets.robot);
  // Last, since the first message can follow at once, and should find the folder set.
  const own = await pairOwners(desk);

  const isRunning = !own && (await isGatewayRunning(home));
  screen.say(joined([savedIn(place), !isRunning && NEXT], '\n\n'));
  const starts = !isRunning && (await screen.confirm(t('Start Nodgate now?', '现在启动 Nodgate 吗？')));
  await own?.stop();
  process.off('SIGINT', screen.interrupt);
  if (isRunning) screen.close(t('Nodgate is running, and has taken up the changes.', 'Nodgate 正在运行，改动已生效。'));
  else
    screen.close(
      starts ? t('Starting. Send it a message.', '正在启动。给它发条消息试试吧。') : t('Done.', '配置完成。'),
    );
  return starts ? (await import('../start.ts')).start() : 0;
}
