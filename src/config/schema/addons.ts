// What `nodgate add` can install: packages too large, or too seldom wanted, for the usual install.
import { type Text, t } from '../../i18n/text.ts';

export interface Addon {
  /** Exact versions, by package. */
  packages: Readonly<Record<string, string>>;
  /** What it is, if the person may name one more package to go with it. */
  extra?: Text;
  /** Shown before anything is installed. */
  warning?: Text;
  /** How to turn it on, given the name of that package. */
  next(extra: string | undefined): Text;
}

export const ADDONS: Readonly<Record<string, Addon>> = {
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
