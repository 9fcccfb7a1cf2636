// What `nodgate add` can install: packages too large, or too seldom wanted, for the usual install.
import { joined, type Text, t } from '../../i18n/text.ts';
import { ENGINE_PACKAGES } from './engines.ts';

export interface Addon {
  /** Exact versions, by package. */
  packages: Readonly<Record<string, string>>;
  /** Those of them that do not work without their install scripts. */
  scripted?: readonly string[];
  /** What it is, if the person may name one more package to go with it. */
  extra?: Text;
  /** Shown before anything is installed. */
  warning?: Text;
  /** How to turn it on, given the name of that package. */
  next(extra: string | undefined): Text;
}

/** Nothing if this Node will do for the engine. */
export function newerNodeAdvice(name: keyof typeof ENGINE_PACKAGES): Text | undefined {
  const { label, node } = ENGINE_PACKAGES[name];
  if (process.versions.node.localeCompare(node, 'en', { numeric: true }) >= 0) return undefined;
  const setting = `"engines": { "${name}": { "node": "/path/to/node" } }`;
  return t(
    `${label} needs Node ${node} or newer, and Nodgate runs on ${process.versions.node}. Install a newer one beside it, and name it in config.json: ${setting}`,
    `${label} 需要 Node ${node} 或更高版本，而 Nodgate 正运行在 ${process.versions.node} 上。请另装一个新版本，并在 config.json 中指定：${setting}`,
  );
}

function engineAddon(name: keyof typeof ENGINE_PACKAGES): Addon {
  const { label, package: packageName, version } = ENGINE_PACKAGES[name];
  const next = t(
    `Send /engine ${name} in a chat. It uses the sign-in that ${label} has on this computer, under its maker's terms.`,
    `在对话中发送 /engine ${name} 即可使用。它沿用 ${label} 在这台电脑上的登录，并受其厂商条款的约束。`,
  );
  return { packages: { [packageName]: version }, next: () => joined([newerNodeAdvice(name), next]) };
}

export const ADDONS: Readonly<Record<string, Addon>> = {
  claude: engineAddon('claude'),
  codex: engineAddon('codex'),
  gemini: engineAddon('gemini'),
  // Its script puts the native program in place.
  opencode: { ...engineAddon('opencode'), scripted: [ENGINE_PACKAGES.opencode.package] },
  ocr: {
    packages: { 'tesseract.js': '7.0.0', '@tesseract.js-data/eng': '1.0.0', '@tesseract.js-data/chi_sim': '1.0.0' },
    next: () =>
      t(
        'Chinese and English in pictures can now be read offline, with no restart. To use it even when the chat model sees, set in config.json:\n  "vision": { "reader": "local" }',
        '现在可以离线识别图片中的中英文，无需重启。如果希望聊天模型能看图时也用它，请在 config.json 中设置：\n  "vision": { "reader": "local" }',
      ),
  },
  wechaty: {
    packages: { wechaty: '1.20.2', 'file-box': '1.5.5' },
    extra: t('puppet package', 'puppet 包名'),
    warning: t(
      '⚠️ wechaty automates a personal WeChat account. That breaks the terms of WeChat, and the account can be banned for good. Use one that you can afford to lose, or the official bot: nodgate login wechat',
      '⚠️ wechaty 会自动操作个人微信号，这违反微信的使用条款，账号可能被永久封禁。请只用丢得起的小号，或改用官方机器人：nodgate login wechat',
    ),
    next: (puppet) => {
      const settings = (name: string): string =>
        `"channels": { "wechat": { "backend": "wechaty", "puppet": "${puppet ?? name}" } }`;
      return t(
        `Turn it on in config.json:\n  ${settings('<puppet package>')}`,
        `在 config.json 中启用：\n  ${settings('<puppet 包名>')}`,
      );
    },
  },
};
