// The errors of a OneBot client.
import { t } from '../../i18n/text.ts';
import { SendError } from '../contract.ts';

export const ONEBOT = t('OneBot', 'OneBot 客户端');

/** The client answered with an error. It is not retried, because repeated attempts can get an account banned. */
export class Refusal extends SendError {
  constructor(action: string, why: string) {
    super(
      'permanent',
      t(
        `The OneBot client could not do ${action} (${why}). See its log.`,
        `OneBot 客户端没能完成 ${action}（${why}）。请查看它的日志。`,
      ),
    );
  }
}

export const NOT_CONNECTED = t('The OneBot client is not connected.', 'OneBot 客户端未连接。');
export const TOKEN_REFUSED = t(
  "The OneBot client does not accept the token. Compare channels.onebot.token with its WebSocket server's.",
  'OneBot 客户端不接受这个 token。请核对 channels.onebot.token 与它的 WebSocket 服务器设置。',
);
export const TOKEN_NEEDED = t(
  'A OneBot client on another machine needs a token, or anyone could use the account. Set one there and in channels.onebot.token.',
  'OneBot 客户端不在本机时必须设置 token，否则任何人都能操控这个账号。请在客户端和 channels.onebot.token 中都填上。',
);
export const LOGGED_OUT = t(
  'The QQ account is logged out. Log in again in the OneBot client.',
  'QQ 账号已掉线。请在 OneBot 客户端里重新登录。',
);
