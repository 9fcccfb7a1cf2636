import { onPlatform } from '../contract.ts';
import { startPlatform } from './support.ts';

export async function start(World, changes) {
  const platform = await startPlatform();
  return { wechat: platform.wechat, ...(await onPlatform(platform, changes, new World())) };
}

export function throttle(wechat) {
  wechat.intercept = (method) => (method === 'sendmessage' ? { ret: -2, errmsg: 'rate limited' } : undefined);
  return () => {
    wechat.intercept = () => undefined;
  };
}
