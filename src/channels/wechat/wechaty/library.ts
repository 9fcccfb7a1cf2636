// The little of wechaty that is used, as structural types: it is an add-on, so its own types are not installed.
import { join } from 'node:path';
import type { WechatConfig } from '../../../config/schema/channels/wechat.ts';
import { Problem } from '../../../i18n/problem.ts';
import { t } from '../../../i18n/text.ts';
import { importAddon } from '../../../system/addons.ts';
import type { ChannelHost } from '../../contract.ts';

const ADDON = 'wechaty';

interface FileBox {
  /** -1 if it is not known. */
  size: number;
  toStream(): Promise<AsyncIterable<Uint8Array>>;
}

export interface Contact {
  id: string;
  name(): string;
  type(): number;
}

export interface Room {
  id: string;
  alias(member: Contact): Promise<string | undefined>;
}

export interface Message {
  id: string;
  payload?: { filename?: string };
  type(): number;
  text(): string;
  date(): Date;
  self(): boolean;
  talker(): Contact;
  room(): Room | undefined;
  mentionSelf(): Promise<boolean>;
  toFileBox(): Promise<FileBox>;
  toUrlLink(): Promise<{ title(): string; url(): string }>;
}

/** What speaks to WeChat. A send resolves to the message's id, if this puppet learns it. */
export interface Puppet {
  state: { active(): boolean | 'pending' };
  on(event: 'scan', listener: (scan: { qrcode?: string; status: number }) => void): void;
  on(event: 'login' | 'logout', listener: (change: { data?: string }) => void): void;
  messageSendText(chat: string, text: string): Promise<string | undefined>;
  messageSendFile(chat: string, file: FileBox): Promise<string | undefined>;
}

export interface Bot {
  puppet: Puppet;
  currentUser: Contact;
  Message: { find(query: { id: string }): Promise<Message | undefined> };
  on(event: 'message', listener: (message: Message) => void): void;
  on(event: 'error', listener: (error: unknown) => void): void;
  /** Resolves even if the puppet failed to start, which is only an `error` event. */
  start(): Promise<void>;
  stop(): Promise<void>;
}

interface WechatyModule {
  WechatyBuilder: { build(options: { name: string; puppet: Puppet }): Bot };
  log: { enableLogging(print: (level: string, text: string) => void): void };
}

interface FileBoxModule {
  FileBox: { fromBase64(data: string, name: string): FileBox };
}

type PuppetClass = new (options: { token?: string }) => Puppet;

export interface Library {
  /** A new bot on a new puppet, neither of them started. */
  build(): { bot: Bot; puppet: Puppet };
  fileBox(name: string, data: Buffer): FileBox;
}

/** A package compiled to CommonJS has its default export one level further in. */
function defaultClass(module: unknown): PuppetClass | undefined {
  if (typeof module === 'function') return module as PuppetClass;
  return typeof module === 'object' && module && 'default' in module ? defaultClass(module.default) : undefined;
}

export async function loadLibrary(
  { puppet: name, puppetToken: token }: WechatConfig,
  { home, log }: Pick<ChannelHost, 'home' | 'log'>,
): Promise<Library> {
  // Left to itself, wechaty would choose a puppet, and with it a way to put the account at risk.
  if (!name) {
    throw new Problem(
      t(
        'wechaty needs a puppet. Set channels.wechat.puppet to its package name.',
        'wechaty 需要一个 puppet。请把 channels.wechat.puppet 设为它的包名。',
      ),
    );
  }
  const load = (packageName: string): Promise<unknown> =>
    importAddon(home, ADDON, packageName, `nodgate add ${ADDON} ${name}`);
  const Chosen = defaultClass(await load(name));
  if (typeof Chosen?.prototype?.messageSendText !== 'function') {
    throw new Problem(
      t(
        `${name} is not a wechaty puppet. Check channels.wechat.puppet.`,
        `${name} 不是 wechaty 的 puppet。请检查 channels.wechat.puppet。`,
      ),
    );
  }
  const wechaty = (await load('wechaty')) as WechatyModule;
  const { FileBox } = (await load('file-box')) as FileBoxModule;
  // It would print to the console, where no secret is masked.
  wechaty.log.enableLogging((level, text) => log[level === 'ERR' || level === 'WARN' ? 'warn' : 'debug'](text));
  return {
    build: () => {
      const puppet = new Chosen({ token });
      // The name is the path of the file in which the puppet keeps its login.
      return { puppet, bot: wechaty.WechatyBuilder.build({ name: join(home, ADDON), puppet }) };
    },
    // Base64 is the one form that every puppet can pass on.
    fileBox: (fileName, data) => FileBox.fromBase64(data.toString('base64'), fileName),
  };
}
