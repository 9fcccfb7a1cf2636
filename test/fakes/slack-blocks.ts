// Slack's rules for a message, and how it then looks.
export class Refused extends Error {
  constructor(code, detail = '', extra = {}) {
    super(`${code} ${detail}`.trim());
    Object.assign(this, { code, extra });
  }
}

const LIVE_MENTION = /<[!@]|@(channel|here|everyone)\b/;
/** What Slack would link, and so might fetch. */
const ADDRESS = /:\/\/|\w\.[a-z]{2}/i;
const PARAGRAPHS = ['rich_text_section', 'rich_text_quote', 'rich_text_preformatted'];

function demand(condition, detail) {
  if (!condition) throw new Refused('invalid_blocks', detail);
}

function spanText({ type, text, url, style = {} }) {
  demand(['text', 'link'].includes(type), `a live ${type}`);
  demand(text?.length > 0 && text.isWellFormed(), 'an empty text');
  demand(
    Object.keys(style).every((name) => ['bold', 'italic', 'strike', 'code'].includes(name)),
    'style',
  );
  demand(type === 'text' || /^https?:\/\/\S+$/i.test(url), 'url');
  return type === 'link' && !url.endsWith(text) ? `${text} (${url})` : text;
}

function plainText({ type, text }, maxLength) {
  demand(type === 'plain_text' && text.length > 0 && text.length <= maxLength, 'plain_text');
  return text;
}

function blockText(block) {
  if (block.type === 'table') {
    const [{ length }] = block.rows;
    demand(block.rows.length <= 100 && length <= 20 && block.rows.every((row) => row.length === length), 'table');
    return block.rows.map((row) => row.map(blockText).join('\n')).join('\n');
  }
  demand(block.type === 'rich_text' && block.elements.length > 0, block.type);
  const paragraphText = ({ type, elements }) => {
    demand(PARAGRAPHS.includes(type) && elements.length > 0, type);
    return elements.map(spanText).join('');
  };
  return block.elements.map(paragraphText).join('\n');
}

function buttonsIn({ elements }) {
  demand(elements.length > 0 && elements.length <= 25, 'actions');
  demand(new Set(elements.map(({ action_id }) => action_id)).size === elements.length, 'action_id');
  return elements.map(({ type, text, value, style }) => {
    demand(type === 'button' && value.length <= 2000 && [undefined, 'primary', 'danger'].includes(style), 'button');
    return { label: plainText(text, 75), value };
  });
}

export function readBlocks(blocks) {
  const ofType = (type) => blocks.filter((block) => block.type === type);
  demand(blocks.length <= 50 && ofType('table').length <= 1, 'too many blocks or tables');
  const content = blocks.filter(({ type }) => type !== 'actions' && type !== 'context');
  return {
    text: content.map(blockText).join('\n'),
    buttons: ofType('actions').flatMap(buttonsIn),
    hint: ofType('context').flatMap(({ elements }) => elements.map((each) => plainText(each, 3000)))[0],
  };
}

/** For text that Slack reads as markup. Slack would accept these, so they fail the test instead. */
export function checkMarkup(text) {
  if (LIVE_MENTION.test(text)) throw new Refused('live_mention', text);
  if (ADDRESS.test(text)) throw new Refused('live_address', text);
}

export function readMessage({ text = '', blocks, markdown_text, parse, link_names }) {
  if (markdown_text && (text || blocks)) throw new Refused('markdown_text_conflict');
  if (!text && !blocks) throw new Refused('no_text');
  if (text.length > 4000) throw new Refused('msg_too_long');
  if (blocks?.length > 13_000) throw new Refused('msg_blocks_too_long');
  if (parse !== 'none' || link_names) throw new Refused('live_mention', 'parse');
  checkMarkup(text);
  const parsed = blocks && JSON.parse(blocks);
  return { notification: text, blocks: parsed, ...(parsed ? readBlocks(parsed) : { text, buttons: [] }) };
}
