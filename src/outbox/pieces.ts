// Cuts one message into what a platform can take. Pure.
import {
  type Button,
  type Carrier,
  isCard,
  type Limits,
  MAX_COMMAND_BYTES,
  type Part,
  type TextPart,
} from '../channels/contract.ts';
import { splitMarkdown } from '../channels/markdown/split.ts';
import { tailOf } from '../channels/markdown/tail.ts';
import { code, plain } from '../i18n/markdown.ts';
import { type Language, t } from '../i18n/text.ts';
import { inLanguage, type MessageText, type Outgoing } from './message.ts';
import { MORE_WAITING, withFenceClosed } from './send-quota.ts';

/** Nobody scrolls through more than this in a chat. */
const MAX_INLINE_LENGTH = 12_000;
const LEAD_LENGTH = 600;
const IN_THE_FILE = t('_The whole reply is in the file._', '_完整回复见文件。_');

/** A part as plain data, which can wait in a row. */
export type Piece = (TextPart & { typed?: string }) | { kind: 'document'; name: string; text: string };

export function piecesOf(
  message: Outgoing,
  language: Language,
  carrier: Pick<Carrier, 'measure' | 'respellCommands'>,
  limits: Limits,
): Piece[] {
  const say = (words: MessageText): string => inLanguage(words, language);
  const respelled = (markdown: string): string => carrier.respellCommands?.(markdown) ?? markdown;
  const buttons = (message.buttons ?? []).map((row) =>
    row.map((action) => ({ ...action, label: say(action.label), short: action.short && say(action.short) })),
  );
  const typed = buttons.length === 0 ? '' : respelled(message.typed ? say(message.typed) : listed(buttons.flat()));
  const commands = limits.printCommands
    ? buttons
        .flat()
        .map(({ command }) => code(command))
        .join(' · ')
    : '';
  // Space is reserved for the typed commands even where there are buttons, in case the platform refuses them. It is
  // also reserved for the "there is more" note, since any part may use the last send of the quota.
  const longer = commands.length > typed.length ? commands : typed;
  const footer = limits.sendsLeft === undefined ? longer : withFooter(say(MORE_WAITING), longer);
  const fits = (markdown: string): boolean => carrier.measure(withFooter(markdown, footer)) <= limits.length;
  const texts = (markdown: string, silent: boolean): TextPart[] =>
    splitMarkdown(markdown, fits).map((part) => ({ kind: 'text', markdown: part, silent }));
  const tooLong = (markdown: string): boolean =>
    markdown.length > MAX_INLINE_LENGTH && Buffer.byteLength(markdown) <= limits.fileBytes;

  const footnote = respelled(say(message.footnote ?? ''));
  // The model's words stay as they are, and so does what a card asks about.
  const isVerbatim = typeof message.text === 'string' || isCard(buttons);
  const words = isVerbatim ? say(message.text) : respelled(say(message.text));
  const text = footnote ? withFooter(withFenceClosed(words), footnote) : words;
  if (message.tone === 'progress')
    return texts(tailOf(text, Math.max(limits.length, MAX_INLINE_LENGTH)), true)
      .slice(-1)
      .map((part) => ({ ...part, progress: true }));
  const silent = message.tone !== undefined;
  // What a message's own buttons are about must be read before a press. A footnote's buttons are about the footnote.
  if (tooLong(text) && (!typed || footnote)) {
    const [lead] = splitMarkdown(text.slice(0, 2 * LEAD_LENGTH), (markdown) => markdown.length <= LEAD_LENGTH);
    const caption = { ...message, text: `${lead}\n\n${say(IN_THE_FILE)}` };
    return [
      ...piecesOf(caption, language, carrier, limits),
      { kind: 'document', name: 'reply.md', text: say(message.text) },
    ];
  }

  const preface = say(message.preface ?? '');
  const before: Piece[] = tooLong(preface) ? [{ kind: 'document', name: 'request.txt', text: preface }] : [];
  if (preface && before.length === 0) before.push(...texts(preface, true));
  const body = texts(text, silent);
  const last = body.pop();
  if (!last) return before;
  const pressable =
    limits.buttons && buttons.flat().every(({ command }) => Buffer.byteLength(command) <= MAX_COMMAND_BYTES);
  if (!typed || !pressable) return [...before, ...body, { ...last, markdown: withFooter(last.markdown, typed) }];
  const end = limits.printCommands ? { markdown: withFooter(last.markdown, commands) } : { typed };
  return [...before, ...body, { ...last, buttons, ...end }];
}

/** Ways to send a piece, best first: as it is, without formatting, and with the typed form for its buttons. */
export function renditions(piece: Piece): Part[] {
  if (piece.kind === 'document')
    return [{ kind: 'file', name: piece.name, data: Buffer.from(piece.text), image: false }];
  const { typed, ...part } = piece;
  const unformatted = { ...part, unformatted: true };
  if (!part.buttons) return [part, unformatted];
  return [part, unformatted, { ...unformatted, markdown: withFooter(part.markdown, typed ?? ''), buttons: undefined }];
}

function listed(buttons: Button[]): string {
  return buttons.map(({ label, command }) => `${code(command)} ${plain(label)}`).join('\n');
}

export function withFooter(markdown: string, footer: string): string {
  return footer ? `${markdown}\n\n${footer}` : markdown;
}
