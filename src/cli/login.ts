// Runs a channel's login in this terminal, and saves the credentials.
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { renderUnicodeCompact } from 'uqr';
import { LOGINS } from '../channels/logins.ts';
import type { LoginScreen } from '../channels/setup-contract.ts';
import { faultOf, ok } from '../checks/finding.ts';
import { placeholdersFor, saveLogin } from '../checks/login.ts';
import { openHome } from '../config/home.ts';
import { channelsOf } from '../config/schema.ts';
import { ConfigStore } from '../config/store.ts';
import { isGatewayRunning } from '../gateway/control.ts';
import { revealed } from '../i18n/markdown.ts';
import { Problem } from '../i18n/problem.ts';
import { type Language, type Text, t } from '../i18n/text.ts';
import { presetsOf } from './init/flags.ts';
import { type InitContext, preview, rawSection, type Section, type Values } from './init/sections.ts';
import { languageIn } from './output.ts';

/** The blocks of a QR code are its light parts, whatever the terminal's own colours are. */
const WHITE_ON_BLACK = '\x1b[97;40m';
const RESET = '\x1b[0m';

const ALREADY_LOGGED_IN = t('Already logged in. Nothing was changed.', '已经登录，无需更改。');
const REPLACES = t(
  'A bot is set up already. The one that you scan for takes its place. Ctrl-C keeps the present one.',
  '已经配置过一个机器人，扫码得到的机器人会取代它。按 Ctrl-C 可保留现有的。',
);
const OWNER = t('✅ Logged in. You are an owner.', '✅ 登录成功，你已是所有者。');
const NO_OWNER = t(
  '✅ Logged in. To become an owner, send the bot the code that "nodgate pair" shows while Nodgate runs.',
  '✅ 登录成功。Nodgate 运行后，把“nodgate pair”显示的配对码发给机器人，即可成为所有者。',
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
  const options = { proxy: { type: 'string' }, set: { type: 'string', multiple: true } } as const;
  const { values: flags, positionals } = parseArgs({ args, options, allowPositionals: true });
  const channel = positionals.join(' ').toLowerCase();
  if (!LOGINS.has(channel)) {
    const commands = [...LOGINS.keys()].map((name) => `nodgate login ${name}`).join(', ');
    throw new Problem(
      t(
        `Name a channel that has a login: ${commands}. The others are set up with "nodgate init".`,
        `请指定支持登录的渠道：${commands}。其他渠道请用“nodgate init”配置。`,
      ),
    );
  }
  const home = openHome(process.env);
  const context = { home, store: new ConfigStore(home, process.env) };
  const screen = terminalScreen(languageIn(context.store.current));
  screen.say(await logIn(context, channel, screen, presetsOf(flags).channel));
  screen.say((await isGatewayRunning(home)) ? SEND_A_MESSAGE : START_GATEWAY);
  return 0;
}

/** Runs a channel's login, saves its credentials together with `values`, and resolves to the message to show. */
async function logIn(context: InitContext, channel: string, screen: LoginScreen, values: Values): Promise<Text> {
  const { home, store } = context;
  const placeholders = placeholdersFor(channel);
  const config = preview(context, ['channels', channel], values, placeholders);
  // A login can revoke the previous token, so first rewrite one setting unchanged, to check that saving works.
  store.write(['language'], rawSection(home).language);
  if (Object.keys(placeholders).length > 0 && channelsOf(store.current)[channel]) screen.say(REPLACES);
  const credentials = await LOGINS.get(channel)?.run(channelsOf(config)[channel], screen);
  if (!credentials) return ALREADY_LOGGED_IN;
  saveLogin(context, channel, { ...credentials, settings: { ...values, ...credentials.settings } });
  return credentials.owner ? OWNER : NO_OWNER;
}

/** For init, where a login is the test of a section that has no questions. */
export function loginSection(context: InitContext, channel: string, screen: LoginScreen): Section {
  return {
    path: ['channels', channel],
    fields: [],
    placeholders: placeholdersFor(channel),
    isLogin: true,
    test: (_config, values) => logIn(context, channel, screen, values).then(ok, faultOf),
  };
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
