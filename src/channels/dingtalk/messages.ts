// Each kind of message, as the session webhook and the OpenAPI spell it. Pure.
import { extname } from 'node:path';
import type { Button } from '../contract.ts';
import { inert, titleOf, toMarkdown } from './render.ts';

/** The OpenAPI's action cards stop here. The commands of the other buttons are printed on the card. */
const MAX_API_BUTTONS = 5;

export interface Message {
  /** The body for the session webhook, if that can carry it. */
  webhook?: object;
  msgKey: string;
  msgParam: object;
}

export function textMessage(content: string): Message {
  return { webhook: { msgtype: 'text', text: { content } }, msgKey: 'sampleText', msgParam: { content } };
}

export function markdownMessage(source: string): Message {
  const markdown = { title: titleOf(source), text: toMarkdown(source) };
  return { webhook: { msgtype: 'markdown', markdown }, msgKey: 'sampleMarkdown', msgParam: markdown };
}

/** A tap makes the person's own app send the command, so it arrives as a message of theirs. */
export function actionCard(source: string, buttons: Button[]): Message {
  const words = { title: titleOf(source), text: toMarkdown(source) };
  const btns = buttons.map(({ label, command }) => ({
    title: inert(label),
    actionURL: `dtmd://dingtalkclient/sendMessage?content=${encodeURIComponent(command)}`,
  }));
  const webhook = {
    msgtype: 'actionCard',
    actionCard: { ...words, btnOrientation: btns.length > 2 ? '0' : '1', btns },
  };
  const [first, second] = btns;
  if (first && !second) {
    const msgParam = { ...words, singleTitle: first.title, singleURL: first.actionURL };
    return { webhook, msgKey: 'sampleActionCard', msgParam };
  }
  const shown = btns.slice(0, MAX_API_BUTTONS);
  const actions = shown.flatMap(({ title, actionURL }, index) => [
    [`actionTitle${index + 1}`, title],
    [`actionURL${index + 1}`, actionURL],
  ]);
  return { webhook, msgKey: `sampleActionCard${shown.length}`, msgParam: { ...words, ...Object.fromEntries(actions) } };
}

export function imageMessage(mediaId: string): Message {
  return { msgKey: 'sampleImageMsg', msgParam: { photoURL: mediaId } };
}

export function fileMessage(mediaId: string, fileName: string): Message {
  const fileType = extname(fileName).slice(1).toLowerCase() || 'file';
  return { msgKey: 'sampleFile', msgParam: { mediaId, fileName, fileType } };
}
