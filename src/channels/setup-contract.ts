// What a channel provides to `nodgate init`, `nodgate doctor` and `nodgate login`.
import type { Text } from '../i18n/text.ts';

/** A setting that a person is asked for. */
export interface Field {
  key: string;
  label: Text;
  secret?: boolean;
  optional?: boolean;
  initial?: string;
  choices?: readonly { value: string; label: Text }[];
}

interface CheckResult {
  /** Something of use that the check found, such as the bot's address. */
  detail?: Text;
  /** Why the credentials could not be put to the test. */
  untested?: Text;
}

export interface Setup<Settings> {
  name: Text;
  /** Two or three lines on where the credentials come from. */
  where: Text;
  /** What can be done on the platform only once the gateway is connected. */
  onceConnected?: Text;
  fields: readonly Field[];
  /**
   * Tests the credentials without consuming a message or disconnecting a running gateway. It imports the adapter
   * itself. Rejects with a `Problem`.
   */
  check(settings: Settings, signal: AbortSignal): Promise<CheckResult>;
}

/** How a login talks to the person at this machine. */
export interface LoginScreen {
  /** Draws `content` as a QR code. */
  showCode(content: string, caption: Text): void;
  say(text: Text): void;
  /** Resolves to the line that was typed. */
  ask(question: Text): Promise<string>;
  /** Aborts if the person gives up. A terminal needs none, since Ctrl-C ends the process. */
  signal?: AbortSignal;
}

export interface Credentials {
  /** For the channel's section of the config. One that is undefined is removed. */
  settings: Record<string, string | undefined>;
  /** The id of whoever logged in. */
  owner?: string;
}

export interface Login<Settings> {
  /**
   * It saves nothing, and knows no terminal. Credentials that `settings` lacked are placeholders. Resolves to nothing
   * if the saved login is still good, and rejects with a `Problem`.
   */
  run(settings: Settings, screen: LoginScreen): Promise<Credentials | undefined>;
}
