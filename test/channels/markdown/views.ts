// What a person sees of some Markdown in each place that shows it.
import { parseHTML } from 'linkedom';
import { Marked } from 'marked';
import { h, render } from 'preact';
import { vi } from 'vitest';
import * as dingtalk from '../../../src/channels/dingtalk/render.ts';
import * as discord from '../../../src/channels/discord/render.ts';
import { cardOf } from '../../../src/channels/feishu/card.ts';
import { toPlainMessage, toPlainText } from '../../../src/channels/markdown/plain.ts';
import * as qq from '../../../src/channels/qq/render.ts';
import { toBlocks } from '../../../src/channels/slack/render.ts';
import { toHtml } from '../../../src/channels/telegram/render.ts';
import { rendered } from '../../../src/channels/terminal/render.ts';
import * as wechat from '../../../src/channels/wechat/ilink/render.ts';
import * as wecom from '../../../src/channels/wecom/render.ts';
import { Markdown } from '../../../src/console/page/kit/markdown.tsx';
import { inert } from '../../../src/notify/inert.ts';
import { asSeen as onDiscord } from '../../fakes/discord-markdown.ts';
import { readBlocks } from '../../fakes/slack-blocks.ts';
import { readHtml } from '../../fakes/telegram-html.ts';
import { asSeen as onWeChat } from '../../fakes/wechat-rules.ts';

// The real one reads the browser's language and storage.
vi.mock('../../../src/console/page/kit/language.ts', () => ({ language: { value: 'en' }, t: (english) => english }));

const { document } = parseHTML('<html><body></body></html>');
const gfm = new Marked();

/** A list is numbered from 1 whatever it says, as the least faithful app would. A link shows where it goes. */
function textOf(node) {
  if (node.nodeType === node.TEXT_NODE) return node.data;
  const text = [...node.childNodes].map(textOf).join('');
  const target = node.getAttribute('href');
  if (target && !target.endsWith(text) && decodeURI(target.replace(/%(?!5[B-E]|7[B-D]|[EF89AB]\w)/g, '%25')) !== text)
    return `${text} (${target})`;
  if (node.parentNode?.localName === 'ol') return `${[...node.parentNode.children].indexOf(node) + 1}. ${text}\n`;
  return /^(p|li|h\d|t[dh]|pre|br)$/.test(node.localName) ? `${text}\n` : text;
}

function throughGfm(markdown) {
  const page = document.createElement('div');
  page.innerHTML = gfm.parse(markdown);
  return textOf(page);
}

function onConsole(markdown) {
  const page = document.createElement('div');
  vi.stubGlobal('document', document);
  render(h(Markdown, { text: markdown }), page);
  return textOf(page);
}

function onFeishu(element) {
  if (element.tag === 'markdown') return throughGfm(element.content);
  return element.text?.content ?? (element.columns ?? element.elements).map(onFeishu).join('\n');
}

/** Each place as what writes the message, and what reads it there. */
export const PLACES = {
  Telegram: [toHtml, (html) => readHtml(html).text],
  Discord: [discord.toMarkdown, (sent) => onDiscord(sent).text],
  Slack: [toBlocks, (blocks) => readBlocks(blocks).text],
  Feishu: [(markdown) => cardOf({ markdown }, { chat: 'ou_1' }).body, onFeishu],
  DingTalk: [dingtalk.toMarkdown, throughGfm],
  'DingTalk as text': [dingtalk.toText],
  WeCom: [(markdown) => wecom.render({ markdown }), throughGfm],
  QQ: [qq.toMarkdown, throughGfm],
  'QQ as text': [qq.toText],
  WeChat: [wechat.toMarkdown, onWeChat],
  'WeChat, if it reads GFM': [wechat.toMarkdown, throughGfm],
  'wechaty and OneBot': [toPlainMessage],
  'the terminal': [(markdown) => rendered(markdown, 80, false)],
  'the console': [onConsole],
  'a group robot': [(markdown) => inert(toPlainText(markdown))],
};

export function seenOn(place, markdown) {
  const [write, read = String] = PLACES[place];
  return read(write(markdown)).replaceAll('\u200b', '');
}
