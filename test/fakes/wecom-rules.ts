// What WeCom's AI bot service refuses, and its encryption of files.
import { createCipheriv, randomBytes } from 'node:crypto';
import { marked } from 'marked';

export class Refused extends Error {
  constructor(code, why) {
    super(why);
    this.code = code;
  }
}

export function need(condition, code, why) {
  if (!condition) throw new Refused(code, why);
}

export function checkContent(content) {
  need(typeof content === 'string' && content.trim(), 44004, 'empty content');
  need(Buffer.byteLength(content) <= 20_480, 40058, 'content exceeds 20480 bytes');
}

export function checkCard(card) {
  need(card?.card_type === 'button_interaction', 42045, 'any other card needs a card_action');
  need(/^[\w@-]{1,128}$/.test(card.task_id ?? ''), 42014, 'malformed task_id');
  need(card.main_title?.title, 41016, 'missing title');
  const buttons = card.button_list ?? [];
  need(buttons.length >= 1 && buttons.length <= 6, 40016, 'invalid button size');
  need(new Set(buttons.map(({ key }) => key)).size === buttons.length, 40019, 'repeated key');
  for (const { text, key, style = 1 } of buttons) {
    need(text && key && Buffer.byteLength(key) <= 1024 && [1, 2, 3, 4].includes(style), 40017, 'invalid button');
  }
}

const ENTITIES = { amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'" };

/** What a reader sees of Markdown: tags and marks vanish, and so does what has no width. */
export function seen(content) {
  return marked
    .parse(content)
    .replace(/<[^>]*>|\u200b/g, '')
    .replace(/&(amp|lt|gt|quot|#39);/g, (_, name) => ENTITIES[name])
    .trim();
}

export function encrypted(data) {
  const key = randomBytes(32);
  const padding = 32 - (data.length % 32);
  const cipher = createCipheriv('aes-256-cbc', key, key.subarray(0, 16)).setAutoPadding(false);
  const body = Buffer.concat([cipher.update(data), cipher.update(Buffer.alloc(padding, padding)), cipher.final()]);
  return { body, aeskey: key.toString('base64').replace(/=+$/, '') };
}
