// What iLink refuses whatever has happened before, and how a phone shows what it accepts.
import { createCipheriv, createDecipheriv } from 'node:crypto';

/** A call that a correct client never makes. */
export class Refusal extends Error {
  constructor(
    message,
    readonly ret = -3,
  ) {
    super(message);
  }
}

export function need(condition, message, ret) {
  if (!condition) throw new Refusal(message, ret);
}

export function checkAppHeaders(headers) {
  need(headers['ilink-app-id'] === 'bot', 'iLink-App-Id is not bot');
  need(Number(headers['ilink-app-clientversion']) >= 2 << 16, 'iLink-App-ClientVersion is missing or too low');
}

export function checkPostHeaders(headers) {
  checkAppHeaders(headers);
  need(headers['content-type'] === 'application/json', 'Content-Type is not JSON');
  need(headers.authorizationtype === 'ilink_bot_token', 'AuthorizationType is wrong');
  const uin = Buffer.from(headers['x-wechat-uin'] ?? '', 'base64').toString();
  need(/^\d+$/.test(uin) && Number(uin) < 2 ** 32, 'X-WECHAT-UIN is not base64 of a decimal uint32');
}

export function checkBaseInfo({ base_info }) {
  need(Number(/^(\d+)\.\d+\.\d+/.exec(base_info?.channel_version)?.[1]) >= 2, 'channel_version is unsupported');
  need(/^[!-~]+\/[!-~]+$/.test(base_info.bot_agent) && base_info.bot_agent.length <= 256, 'bot_agent is malformed');
}

export function checkMessage(msg) {
  need(msg?.message_type === 2 && msg.message_state === 2, 'message_type and message_state must be 2');
  need(msg.client_id, 'no client_id');
  need(msg.item_list?.length === 1, 'not exactly one item');
  const [{ type, text_item }] = msg.item_list;
  need([1, 2, 4].includes(type), `items of type ${type} are never shown`);
  need(type !== 1 || (text_item?.text?.trim() && text_item.text.length <= 2000), 'the text is empty or too long');
}

function through(cipher, data) {
  return Buffer.concat([cipher.update(data), cipher.final()]);
}

export const encrypted = (data, key) => through(createCipheriv('aes-128-ecb', key, null), data);
export const decrypted = (data, key) => through(createDecipheriv('aes-128-ecb', key, null), data);

const CODE = /^(`{3,}).*\n([\s\S]*?)\n\1$|(?<!`)(`+)(?!`)(.+?)(?<!`)\3(?!`)/gm;

/** Code is kept. Elsewhere, pairs of marks vanish even inside a word, and a backslash escapes nothing. */
export function asSeen(markdown) {
  const kept = [];
  const keep = (_all, _fence, block, _ticks, span) =>
    `\ue000${kept.push(block ?? span.replace(/^ (.+) $/, '$1')) - 1}\ue001`;
  return markdown
    .replace(CODE, keep)
    .replace(/^(#+ |> ?)/gm, '')
    .replace(/(\*\*|~~|[*_])(.+?)\1/g, '$2')
    .replace(/<[a-z/][^>]*>|\u200b/gi, '')
    .replace(/\ue000(\d+)\ue001/g, (_all, index) => kept[index]);
}
