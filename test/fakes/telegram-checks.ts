// What the Bot API makes of a request's bytes, and what it refuses whatever state it is in.
import { imageFormat } from '../../src/system/images.ts';
import { readHtml } from './telegram-html.ts';

export const MEGABYTE = 1024 * 1024;

/** An answer of `ok: false`. It is `malformed` when a correct client would never have made the call. */
export class Refusal extends Error {
  constructor(code, description, { parameters, malformed = false } = {}) {
    super(description);
    Object.assign(this, { code, description, parameters, malformed });
  }
}

export const badRequest = (why, parameters) => new Refusal(400, `Bad Request: ${why}`, { parameters });
export const malformed = (why) => new Refusal(400, `Bad Request: ${why}`, { malformed: true });

export function readParams(request, body) {
  const boundary = /boundary=(.+)/.exec(request.headers['content-type'] ?? '')?.[1];
  if (!boundary) return body.length ? JSON.parse(body.toString()) : {};
  const parts = `\r\n${body.toString('latin1')}`.split(`\r\n--${boundary}`).slice(1, -1);
  return Object.fromEntries(parts.map(readField));
}

function readField(part) {
  const gap = part.indexOf('\r\n\r\n');
  const head = Buffer.from(part.slice(2, gap), 'latin1').toString();
  const data = Buffer.from(part.slice(gap + 4), 'latin1');
  const field = /^content-disposition: ?form-data; name="(\w+)"(?:; filename="([^"\\\r\n]+)")?$/i.exec(head);
  if (!field) throw malformed(`wrong multipart header ${head}`);
  return [field[1], field[2] ? { name: field[2], data } : data.toString()];
}

export function readText({ text = '', parse_mode }) {
  if (!text.isWellFormed()) throw malformed('strings must be encoded in UTF-8');
  if (Buffer.byteLength(text) > 32768) throw malformed('text is too long');
  if (parse_mode && parse_mode !== 'HTML') throw malformed('unsupported parse_mode');
  let seen;
  try {
    seen = (parse_mode ? readHtml(text).text : text).trim();
  } catch (error) {
    throw malformed(`can't parse entities: ${error.message}`);
  }
  if (!seen) throw malformed('message text is empty');
  if ([...seen].length > 4096) throw malformed('message is too long');
  return { text: seen, html: parse_mode ? text : undefined };
}

/** Returns the message as it is seen, with a table's cells set off by ` | `. */
export function readRichMessage({ blocks, markdown, html, skip_entity_detection }) {
  if (!blocks?.length || markdown || html) throw malformed('exactly one of blocks, markdown and html is needed');
  if (!skip_entity_detection) throw malformed('the server would turn words into mentions and commands');
  const tables = [];
  let count = 0;
  const words = (text) => {
    if (typeof text === 'string') return text;
    if (Array.isArray(text)) return text.map(words).join('');
    if (!['bold', 'italic', 'strikethrough', 'code', 'url'].includes(text?.type))
      throw malformed("can't parse RichText");
    return words(text.text);
  };
  const cell = ({ text = '', align, valign }) => {
    if (!['left', 'center', 'right'].includes(align) || !valign) throw malformed('a cell needs align and valign');
    return words(text).trim();
  };
  const all = (list, depth) => list.map((each) => read(each, depth)).join('\n');
  const read = (block, depth) => {
    count += 1 + (block.cells ?? block.items ?? []).length;
    if (count > 500 || depth > 16) throw malformed('RICH_MESSAGE_TOO_BIG');
    if (['paragraph', 'heading', 'pre'].includes(block.type)) return words(block.text);
    if (block.type === 'divider') return '—';
    if (block.type === 'blockquote') return all(block.blocks, depth + 1);
    if (block.type === 'list')
      return block.items.map((item) => `${item.value ?? '•'} ${all(item.blocks, depth + 1)}`).join('\n');
    if (block.type !== 'table' || block.cells.some((row) => row.length > 20)) throw malformed('RICH_BLOCK_INVALID');
    tables.push(block.cells.map((row) => row.map(cell)));
    return tables
      .at(-1)
      .map((row) => row.join(' | '))
      .join('\n');
  };
  const text = all(blocks, 1);
  if (text.length > 32768) throw malformed('message is too long');
  return { text, tables, html: JSON.stringify(blocks) };
}

export function readButtons({ reply_markup }) {
  const buttons = reply_markup?.inline_keyboard.flat() ?? [];
  for (const { text, callback_data, style } of buttons) {
    if (!text) throw malformed('can\'t parse inline keyboard button: Field "text" must be non-empty');
    if (!callback_data || Buffer.byteLength(callback_data) > 64) throw malformed('BUTTON_DATA_INVALID');
    if (style && !['success', 'danger', 'primary'].includes(style)) throw malformed('invalid button style specified');
  }
  return buttons.map(({ text, callback_data }) => ({ text, callback_data }));
}

export function readUpload(params, kind) {
  const file = params[kind];
  const photo = kind === 'photo';
  if (!file?.data) throw malformed(`there is no ${kind} in the request`);
  if (file.data.length === 0) throw malformed('file must be non-empty');
  if (file.data.length > (photo ? 10 : 50) * MEGABYTE) {
    throw new Refusal(413, 'Request Entity Too Large', { malformed: true });
  }
  if ([...(params.caption ?? '')].length > 1024) throw malformed('message caption is too long');
  if (photo && !imageFormat(file.data)) throw badRequest('IMAGE_PROCESS_FAILED');
  return { ...file, photo };
}

export function checkCommands({ commands, language_code = '' }) {
  if (commands.length > 100) throw malformed('BOT_COMMANDS_TOO_MUCH');
  if (!/^([a-z]{2})?$/.test(language_code)) throw malformed('invalid language code specified');
  for (const { command, description } of commands) {
    if (!/^[a-z0-9_]{1,32}$/.test(command)) throw malformed('BOT_COMMAND_INVALID');
    if (!description || [...description].length > 256) throw malformed('BOT_COMMAND_DESCRIPTION_INVALID');
  }
}
