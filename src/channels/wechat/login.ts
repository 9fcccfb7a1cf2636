import type { WechatConfig } from '../../config/schema/channels/wechat.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import type { Credentials, LoginScreen } from '../setup-contract.ts';
import { IlinkLogin } from './ilink/login.ts';

export async function loginToWechat(config: WechatConfig, screen: LoginScreen): Promise<Credentials | undefined> {
  if (config.backend === 'ilink') return new IlinkLogin(config, screen).run();
  throw new Problem(
    t(
      'With the wechaty back end, the login is part of "nodgate start". To use Tencent\'s bot API instead, remove "backend" from the config.',
      '使用 wechaty 后端时，登录在“nodgate start”中完成。若要改用腾讯的机器人接口，请删掉配置里的 "backend"。',
    ),
  );
}
