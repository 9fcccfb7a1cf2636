import { openHome } from '../../config/home.ts';
import { ConfigStore } from '../../config/store.ts';
import { t } from '../../i18n/text.ts';
import { say } from '../output.ts';
import { hasStepFlag, parseFlags, USAGE, withUsage } from './flags.ts';

export async function init(args: string[]): Promise<number> {
  const flags = parseFlags(args);
  if (flags.help) {
    await say(USAGE);
    return 0;
  }
  const asks = !hasStepFlag(flags);
  if (asks && !(process.stdin.isTTY && process.stdout.isTTY))
    throw withUsage(
      t(
        'There is no terminal to ask in, so say what to set up with flags.',
        '当前不在终端里，无法提问。请用参数指定要配置的内容。',
      ),
    );
  const home = openHome(process.env);
  const context = { home, store: new ConfigStore(home, process.env) };
  if (flags.language) context.store.write(['language'], flags.language);
  return asks
    ? (await import('./interactive.ts')).interactive(context, flags)
    : (await import('./unattended.ts')).unattended(context, flags);
}
