// Runs a channel's login in this terminal, and saves the credentials.
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { renderUnicodeCompact } from 'uqr';
import { LOGINS } from '../channels/logins.ts';
import type { Credentials, Login, LoginScreen } from '../channels/setup-contract.ts';
import { ConfigDocument } from '../config/document.ts';
import { isSection } from '../config/fields.ts';
import { readText, replaceText } from '../config/files.ts';
import { openHome } from '../config/home.ts';
import { type Config, channelsOf } from '../config/schema.ts';
import { ConfigStore } from '../config/store.ts';
import { isGatewayRunning } from '../gateway/control.ts';
import { revealed } from '../i18n/markdown.ts';
import { Problem, textOf } from '../i18n/problem.ts';
import { joined, type Language, type Text, t, verbatim } from '../i18n/text.ts';
import { languageIn } from './output.ts';

/** The blocks of a QR code are its light parts, whatever the terminal's own colours are. */
const WHITE_ON_BLACK = '\x1b[97;40m';
const RESET = '\x1b[0m';

const ALREADY_LOGGED_IN = t('Already logged in. Nothing was changed.', '已经登录，无需更改。');
const OWNER = t('✅ Logged in. You are an owner.', '✅ 登录成功，你已是所有者。');
const NO_OWNER = t(
  '✅ Logged in. To become an owner, send the bot /pair with the code that the gateway shows.',
  '✅ 登录成功。请向机器人发送 /pair 加上网关显示的配对码，即可成为所有者。',
);
const SEND_A_MESSAGE = t('Nodgate is running. Send the bot a message.', 'Nodgate 正在运行，现在就可以给机器人发消息。');
const START_GATEWAY = t(
  'Run "nodgate start", then send the bot a message.',
  '请运行“nodgate start”，然后给机器人发消息。',
);
const NO_ANSWER = t(
  'The input ended before an answer was typed. Run this in a terminal.',
  '还没输入回答，输入就结束了。请在终端里运行这条命令。',
);

export async function login(args: string[]): Promise<number> {
  const channel = parseArgs({ args, allowPositionals: true }).positionals.join(' ').toLowerCase();
  const load = LOGINS.get(channel);
  if (!load) {
    const commands = [...LOGINS.keys()].map((name) => `nodgate login ${name}`).join(', ');
    throw new Problem(
      t(
        `Name a channel that has a login: ${commands}. The others are set up with "nodgate init".`,
        `请指定支持登录的渠道：${commands}。其他渠道请用“nodgate init”配置。`,
      ),
    );
  }
  const home = openHome(process.env);
  const store = new ConfigStore(home, process.env);
  const screen = terminalScreen(languageIn(store.current));
  screen.say(await logIn({ home, store }, channel, await load(), screen));
  screen.say((await isGatewayRunning(home)) ? SEND_A_MESSAGE : START_GATEWAY);
  return 0;
}

/** Runs a login with `config`, saves the credentials, and resolves to the message to show. */
export async function logIn(
  { home, store }: { home: string; store: ConfigStore },
  channel: string,
  run: Login,
  screen: LoginScreen,
  config: Config = store.current,
): Promise<Text> {
  // A login can revoke the previous token, so first rewrite one setting unchanged, to check that saving works.
  store.write(['language'], rawSection(home).language);
  const credentials = await run(config, screen);
  if (!credentials) return ALREADY_LOGGED_IN;
  save(store, home, channel, credentials);
  return credentials.owner ? OWNER : NO_OWNER;
}

export function terminalScreen(language: Language): LoginScreen {
  let lines: AsyncIterator<string> | undefined;
  const say = (text: Text): void => console.log(text[language]);
  return {
    say,
    showCode: (content, caption) => {
      const code = renderUnicodeCompact(content, { border: 2 });
      console.log(process.stdout.isTTY ? code.replace(/.+/g, `${WHITE_ON_BLACK}$&${RESET}`) : code);
      say(caption);
      const link = revealed(content);
      say(t(`If it will not scan, open: ${link}`, `如果扫不出来，请打开：${link}`));
    },
    ask: async (question) => {
      process.stdout.write(question[language]);
      lines ??= createInterface({ input: process.stdin })[Symbol.asyncIterator]();
      const line = await lines.next();
      if (line.done || !process.stdin.isTTY) console.log();
      if (line.done) throw new Problem(NO_ANSWER);
      return line.value;
    },
  };
}

/** A section as it is written in config.json: `${…}` is not expanded, and no defaults are added. */
export function rawSection(home: string, ...path: string[]): Record<string, unknown> {
  const sectionOf = (value: unknown): Record<string, unknown> => (isSection(value) ? value : {});
  const file = new ConfigDocument(readText(join(home, 'config.json'))).value();
  return path.reduce((section, key) => sectionOf(section[key]), sectionOf(file));
}

/** In one write, so that a running gateway never sees a token without its owner. */
function save(store: ConfigStore, home: string, channel: string, { settings, owner }: Credentials): void {
  try {
    const section = rawSection(home, 'channels', channel);
    const isNew = owner && !channelsOf(store.refresh())[channel]?.allowFrom.includes(owner);
    const allowFrom = isNew ? [section.allowFrom ?? [], owner].flat() : section.allowFrom;
    store.write(['channels', channel], { ...section, ...settings, allowFrom });
  } catch (error) {
    const unsaved = JSON.stringify({ channels: { [channel]: { ...settings, allowFrom: owner && [owner] } } }, null, 2);
    throw new Problem(joined([textOf(error), saveElsewhere(join(home, `login-${channel}.json`), unsaved)]));
  }
}

/** A token is given only once, so it goes to a file of its own or, failing that, to the screen. */
function saveElsewhere(path: string, settings: string): Text {
  try {
    replaceText(path, `${settings}\n`);
    return t(
      `The login worked, and is kept in ${path}. Move those settings into config.json.`,
      `登录已成功，凭据暂存在 ${path}。请把其中的设置移到 config.json。`,
    );
  } catch {
    const advice = t('The login worked. Put this into config.json:', '登录已成功。请把以下内容写入 config.json：');
    return joined([advice, verbatim(settings)]);
  }
}
