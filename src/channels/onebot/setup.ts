import type { OnebotConfig } from '../../config/schema/channels/onebot.ts';
import { Problem } from '../../i18n/problem.ts';
import { t, verbatim } from '../../i18n/text.ts';
import type { Health } from '../contract.ts';
import type { Setup } from '../setup-contract.ts';

export const onebotSetup: Setup<OnebotConfig> = {
  name: t('QQ account (OneBot)', 'QQ 个人号（OneBot）'),
  where: t(
    'Tencent can ban the account, so use a spare one.\nLog it in with NapCat, and add a WebSocket server with a token there.',
    '账号有被封的风险，请使用小号。\n用 NapCat 登录后，在网络配置里添加“WebSocket 服务器”，并设置 token。',
  ),
  fields: [
    { key: 'url', label: t('WebSocket address', 'WebSocket 地址'), initial: 'ws://127.0.0.1:3001' },
    { key: 'token', label: verbatim('Token'), secret: true, optional: true },
  ],
  // The client gives every connection its own copy of each event, so a second one takes nothing away.
  check: async (settings, signal) => {
    const [{ Connection }, { pino }] = await Promise.all([import('./connection.ts'), import('pino')]);
    const done = new AbortController();
    let failure: Problem | undefined;
    const report = (health: Health): void => {
      if (health.state === 'down') failure = new Problem(health.reason);
      if (health.state !== 'connecting') done.abort();
    };
    await new Connection(settings, { report, log: pino({ enabled: false }) }).run(
      AbortSignal.any([signal, done.signal]),
      () => {},
    );
    signal.throwIfAborted();
    if (failure) throw failure;
    return {};
  },
};
