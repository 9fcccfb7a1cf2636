import { openHome } from '../config/home.ts';
import { isGatewayRunning } from '../gateway/control.ts';
import { t } from '../i18n/text.ts';
import { currentLanguage, warn } from './output.ts';
import { openTerminalChat } from './terminal.ts';

export async function chat(): Promise<number> {
  const home = openHome(process.env);
  if (!(await isGatewayRunning(home))) return (await import('./start.ts')).start(() => true);
  if ((await openTerminalChat(home, await currentLanguage())) === 'left') return 0;
  await warn(
    t(
      'The gateway has stopped. Nothing is lost: start it again to carry on.',
      '网关已停止。内容不会丢失，重新启动即可继续。',
    ),
  );
  return 1;
}
