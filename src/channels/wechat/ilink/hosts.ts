// Where iLink lives, and which of the addresses that it names may be followed.
import type { WechatConfig } from '../../../config/schema/channels/wechat.ts';
import { isOwnAddress } from '../../kit/request.ts';

const API_ROOT = 'https://ilinkai.weixin.qq.com';
const CDN_ROOT = 'https://novac2c.cdn.weixin.qq.com/c2c';
const DOMAINS = ['weixin.qq.com', 'wechat.com'];

export interface Hosts {
  api: string;
  cdn: string;
  isOwn(address: string): boolean;
}

export function isTencents(address: string): boolean {
  return isOwnAddress(address, DOMAINS, []);
}

export function hostsOf({ apiRoot: api = API_ROOT, cdnRoot }: WechatConfig): Hosts {
  // A login may save one of Tencent's own API hosts, and those serve no files.
  const cdn = cdnRoot ?? (isTencents(api) ? CDN_ROOT : `${api}/c2c`);
  return { api, cdn, isOwn: (address) => isOwnAddress(address, DOMAINS, [api, cdn]) };
}
