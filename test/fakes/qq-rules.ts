// What QQ's bot API refuses in a message, and how the app shows one.
import { marked } from 'marked';

export class Refusal extends Error {
  constructor(
    readonly code,
    message,
    readonly status = 400,
  ) {
    super(message);
  }
}

export function refuse(code, message, status) {
  throw new Refusal(code, message, status);
}

const LINK = /[a-z\d]\.(com|cn|org|net|sh|md|py)\b/i;
const LIVE_TAG = /<@|<qqbot-|@everyone|mqqapi:\/\//i;
const ENTITIES = { '&lt;': '<', '&gt;': '>', '&quot;': '"', '&#39;': "'", '&amp;': '&' };

/** Markdown as a person reads it. Whatever looks like a tag is swallowed. */
export function seen(markdown) {
  return marked
    .parse(markdown, { breaks: true })
    .replaceAll('<br>', '\n')
    .replace(/<[^>]*>/g, '')
    .replace(/&(lt|gt|quot|#39|amp);/g, (entity) => ENTITIES[entity])
    .trim();
}

function checkKeyboard({ rows }) {
  const buttons = rows.flatMap((row) => row.buttons);
  if (rows.length > 5 || rows.some((row) => row.buttons.length > 5)) refuse(40034029, 'too many buttons');
  if (new Set(buttons.map(({ id }) => id)).size < buttons.length) refuse(40034029, 'two buttons share an id');
  for (const { render_data, action } of buttons) {
    const { label, visited_label } = render_data;
    if (!label || label.length > 10 || visited_label.length > 10) refuse(40034029, `bad label: ${label}`);
    if (action.type !== 1 || !action.data || !action.permission || !action.unsupport_tips)
      refuse(40034029, 'bad action');
  }
  return buttons.map(({ render_data, action }) => ({ label: render_data.label, data: action.data }));
}

export function checkPanel({ items }) {
  const width = (text) => text.replace(/\p{sc=Han}/gu, '..').length;
  const isValid = ({ type, name, desc }) => type === 'command' && width(name) <= 14 && width(desc) <= 30;
  if (items.length > 20 || !items.every(isValid)) refuse(40030016, 'a panel that is over its limits');
}

/** Returns the message as it is shown. `refuses` holds the switches `markdown`, `keyboard` and `links`. */
export function checkText({ msg_type, content, markdown, keyboard }, refuses) {
  if (msg_type !== 0 && msg_type !== 2) refuse(50059, `unexpected msg_type ${msg_type}`);
  if (msg_type === 2 && content) refuse(40034029, 'Markdown with content');
  if (msg_type === 0 && (keyboard || markdown)) refuse(40034029, 'a keyboard needs Markdown');
  if (markdown && refuses.markdown) refuse(40034012, 'Markdown is not allowed');
  if (keyboard && refuses.keyboard) refuse(304057, 'keyboards are not allowed');
  const raw = msg_type === 2 ? markdown?.content : content;
  if (!raw?.trim()) refuse(40034029, 'empty message');
  if (raw.length > 5000) refuse(40054007, 'too long');
  if (LIVE_TAG.test(raw)) refuse(40034029, 'the real service would have obeyed a tag in this text');
  const buttons = keyboard ? checkKeyboard(keyboard.content) : [];
  if (refuses.links && LINK.test(raw + buttons.map(({ label }) => label))) refuse(40054010, 'URLs are not allowed');
  return { text: markdown ? seen(raw) : raw, buttons };
}
