// The channels that `nodgate login` can set up, one line each.
import type { Config } from '../config/schema.ts';
import type { Text } from '../i18n/text.ts';

/** How a login talks to the person at this machine. */
export interface LoginScreen {
  /** Draws `content` as a QR code. */
  showCode(content: string, caption: Text): void;
  say(text: Text): void;
  /** Resolves to the line that was typed. */
  ask(question: Text): Promise<string>;
}

export interface Credentials {
  /** For the channel's section of the config. One that is undefined is removed. */
  settings: Record<string, string | undefined>;
  /** The id of whoever logged in. */
  owner?: string;
}

/** Resolves to nothing if the saved login is still good, and rejects with a `Problem`. */
export type Login = (config: Config, screen: LoginScreen) => Promise<Credentials | undefined>;

export const LOGINS: ReadonlyMap<string, () => Promise<Login>> = new Map([
  ['wechat', async () => (await import('./wechat/login.ts')).loginToWechat],
]);
