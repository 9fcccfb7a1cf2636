// A rich message's tree of blocks as text, with its links and files. Pure.
import { z } from 'zod';
import { inTicks, literally } from '../../i18n/markdown.ts';
import { type Body, content } from './payloads.ts';

/** Telegram nests blocks 16 deep, and styled text adds more levels. */
const MAX_DEPTH = 64;

const words = z.string().optional().catch(undefined);
/** A block, a list's item, a table's cell or a styled text. What it holds is read only when it is reached. */
const node = z.looseObject({
  type: words,
  url: words,
  label: words,
  language: words,
  username: words,
  expression: words,
  alternative_text: words,
  cells: z.array(z.array(z.unknown())).optional().catch(undefined),
});
const media = content.pick({ photo: true, document: true, audio: true, video: true, voice: true, location: true });

interface Flattened {
  text: string;
  /** The blocks that hold a file. */
  media: Body[];
  mentions: string[];
}

export function flattened(blocks: unknown): Flattened {
  const found: Flattened = { text: '', media: [], mentions: [] };

  function read(value: unknown, depth: number, gap = ''): string {
    if (typeof value === 'string') return value;
    if (!value) return '';
    if (depth > MAX_DEPTH) return '…';
    if (Array.isArray(value))
      return value
        .map((each) => read(each, depth + 1))
        .filter(Boolean)
        .join(gap);
    const parsed = node.safeParse(value).data;
    return parsed ? readNode(parsed, depth + 1) : '';
  }

  function readNode(each: z.output<typeof node>, depth: number): string {
    const { type, url, label, cells } = each;
    const text = read(each.text, depth) || each.expression || each.alternative_text || '';
    if (type === 'strikethrough') return `~~${text}~~`;
    if (type === 'code') return inTicks(text);
    if (type === 'pre') return literally(text, each.language);
    if (type === 'mention') found.mentions.push(each.username ?? text.slice(1));
    if (url) return url === text ? text : `${text} (${url})`;
    const files = media.safeParse({ ...each, voice: each.voice_note, video: each.video ?? each.animation }).data;
    if (files && Object.values(files).some(Boolean)) found.media.push(files);
    const lines = [
      read(each.summary, depth),
      text,
      files?.location && `[Location: ${files.location.latitude}, ${files.location.longitude}]`,
      ...(cells ?? []).map((row) => `| ${row.map((cell) => read(cell, depth)).join(' | ')} |`),
      ...[each.blocks, each.items, each.buttons].map((list) => read(list, depth, '\n')),
      ...[each.button, each.caption, each.credit].map((inner) => read(inner, depth)),
    ];
    const box = each.has_checkbox ? (each.is_checked ? '[x]' : '[ ]') : '';
    return [label, box, lines.filter(Boolean).join('\n')].filter(Boolean).join(' ');
  }

  return { ...found, text: read(blocks, 0, '\n') };
}
