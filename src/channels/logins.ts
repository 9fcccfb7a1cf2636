// The channels that `nodgate login` can set up, one line each.
import type { Login } from './setup-contract.ts';

export const LOGINS: ReadonlyMap<string, () => Promise<Login>> = new Map([
  ['wechat', async () => (await import('./wechat/login.ts')).loginToWechat],
]);
