// What DingTalk refuses in a message, and how an accepted one looks to its reader.
import { Marked } from 'marked';

export class Refusal extends Error {
  constructor(
    readonly code: string | number,
    readonly status = typeof code === 'number' ? 200 : 400,
  ) {
    super(String(code));
  }
}

export function must(condition, code, status?) {
  if (!condition) throw new Refusal(code, status);
}

export function parsed(text) {
  try {
    return typeof text === 'string' ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

const ENTITIES = { '&lt;': '<', '&gt;': '>', '&quot;': '"', '&#39;': "'", '&amp;': '&' };
const visible = (text) => text.replaceAll('\u200b', '');
const appLinks = (text) => text.match(/(?:dtmd|dingtalk):\/\/\S*/gi) ?? [];

function asText(raw) {
  return { raw, text: visible(raw), live: appLinks(raw), buttons: [] };
}

/** `live` is whatever would act or hide: an app link, a labelled link, an image or a tag. */
export function asMarkdown(raw, buttons = []) {
  const live = [];
  const walkTokens = ({ type, raw }) => {
    if (['image', 'html', 'def'].includes(type) || (type === 'link' && /^[[<]/.test(raw))) live.push(raw);
  };
  const text = new Marked({ walkTokens })
    .parse(raw)
    .replace(/<[^>]*>/g, '')
    .replace(/&(?:lt|gt|quot|#39|amp);/g, (entity) => ENTITIES[entity])
    .trim();
  return { raw, text: visible(text), live: [...live, ...appLinks(text)], buttons };
}

function linkButton(label, url, code) {
  must(label && URL.canParse(url), code);
  return {
    label,
    types: url.startsWith('dtmd://dingtalkclient/sendMessage?') && new URL(url).searchParams.get('content'),
  };
}

export function readWebhookMessage(bytes) {
  must(bytes.length <= 20_000, 460101);
  const body = parsed(String(bytes));
  must(body, 40035);
  const { title, text, content, btns = [] } = body[body.msgtype] ?? {};
  must(['text', 'markdown', 'actionCard'].includes(body.msgtype), 400105);
  must(body.msgtype === 'text' ? content?.trim() : title?.trim() && text?.trim(), 400105);
  const buttons = btns.map((each) => linkButton(each.title, each.actionURL, 400105));
  return {
    ...(body.msgtype === 'text' ? asText(content) : asMarkdown(text, buttons)),
    type: body.msgtype,
    at: body.at,
  };
}

export function readApiMessage({ msgKey, msgParam }, media) {
  const invalid = 'invalidParameter.msgParam.invalid';
  const param = parsed(msgParam);
  must(param, invalid);
  must(Buffer.byteLength(msgParam) <= 15_000, 'invalidParameter.msgParam.tooLong');
  if (msgKey === 'sampleText') {
    must(param.content?.trim(), invalid);
    return { ...asText(param.content), type: 'text' };
  }
  if (msgKey === 'sampleImageMsg') {
    must(media.get(param.photoURL)?.type === 'image', invalid);
    return { image: media.get(param.photoURL).data };
  }
  if (msgKey === 'sampleFile') {
    must(media.get(param.mediaId)?.type === 'file' && param.fileName && param.fileType, invalid);
    return { file: { name: param.fileName, data: media.get(param.mediaId).data } };
  }
  const [known, card, count] = /^sample(?:Markdown|(ActionCard)([2-5])?)$/.exec(msgKey) ?? [];
  must(known, 'invalidParameter.msgKey.invalid');
  must(param.title?.trim() && param.text?.trim(), invalid);
  const buttons = Array.from({ length: Number(count ?? 0) }, (_, index) =>
    linkButton(param[`actionTitle${index + 1}`], param[`actionURL${index + 1}`], invalid),
  );
  if (card && !count) buttons.push(linkButton(param.singleTitle, param.singleURL, invalid));
  return { ...asMarkdown(param.text, buttons), type: card ? 'actionCard' : 'markdown' };
}

export function readCard({ cardParamMap }) {
  must(
    Object.values(cardParamMap).every((value) => typeof value === 'string'),
    'param.invalid',
  );
  const buttons = parsed(cardParamMap.sys_full_json_obj).msgButtons.map(({ text, id, request }) => ({
    label: text,
    presses: request && id,
  }));
  return { ...asMarkdown(cardParamMap.markdown, buttons), type: 'template' };
}
