// A message is a list of segments, which a client sends as an array or as a string of CQ codes. Pure.
import { z } from 'zod';

export interface Segment {
  type: string;
  /** As strings, which is all that a CQ code can hold. */
  data: Record<string, string | undefined>;
}

const CQ_CODE = /(\[CQ:[^[\]]*\])/;
const ESCAPED: Record<string, string> = { '&amp;': '&', '&#91;': '[', '&#93;': ']', '&#44;': ',' };

/** In one pass, so that `&amp;#91;` stays the text `&#91;`. */
function unescaped(text: string): string {
  return text.replace(/&(?:amp|#91|#93|#44);/g, (entity) => ESCAPED[entity] ?? entity);
}

function segmentOf(code: string): Segment {
  const [type = '', ...pairs] = code.slice('[CQ:'.length, -1).split(',');
  const entries = pairs.map((pair) => pair.split(/=(.*)/s)).map(([key, value = '']) => [key, unescaped(value)]);
  return { type, data: Object.fromEntries(entries) };
}

function parseCq(message: string): Segment[] {
  return message.split(CQ_CODE).flatMap((piece, index) => {
    if (index % 2 === 1) return [segmentOf(piece)];
    return piece ? [{ type: 'text', data: { text: unescaped(piece) } }] : [];
  });
}

const value = z
  .union([z.string(), z.number().transform(String)])
  .optional()
  .catch(undefined);
const segment = z.object({ type: z.string(), data: z.record(z.string(), value).catch({}) });

export const segments: z.ZodType<Segment[]> = z.union([z.array(segment), z.string().transform(parseCq)]);
