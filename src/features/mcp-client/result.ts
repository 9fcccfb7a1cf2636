// Converts a server's result to text and pictures for the model.
// Binary parts are also saved, so that they can be sent on.
import { randomBytes } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { clipped, size } from '../../i18n/format.ts';
import { type Image, imageForModel, imageFormat } from '../../system/images.ts';
import { errorCode } from '../../system/paths.ts';
import type { ToolResult } from '../../tools/contract.ts';

const MAX_IMAGES = 8;
const MAX_FILES = 32;

/** We choose the file name and extension, so that a server cannot create an executable file. */
const EXTENSIONS = new Map([
  ['audio/mpeg', 'mp3'],
  ['audio/wav', 'wav'],
  ['audio/ogg', 'ogg'],
  ['video/mp4', 'mp4'],
  ['application/pdf', 'pdf'],
  ['application/zip', 'zip'],
  ['application/gzip', 'gz'],
  ['text/plain', 'txt'],
  ['text/csv', 'csv'],
]);

const optionalText = z.string().catch('');
const part = z.union([
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.enum(['image', 'audio']), data: z.string(), mimeType: optionalText }),
  z.object({ type: z.literal('resource_link'), uri: z.string(), name: optionalText, description: optionalText }),
  z.object({
    type: z.literal('resource'),
    resource: z.object({ uri: optionalText, mimeType: optionalText, text: optionalText, blob: optionalText }),
  }),
]);

const answer = z.object({
  content: z.array(part.optional().catch(undefined)).catch([]),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().catch(false),
});

/** Servers are asked to repeat structured content as text. Some do the reverse, and wrap their text in one field. */
function repeats(text: string, structured: unknown): boolean {
  if (isDeepStrictEqual(Object.values(Object(structured)), [text])) return true;
  try {
    return isDeepStrictEqual(JSON.parse(text), structured);
  } catch {
    return false;
  }
}

class Attachments {
  readonly images: Image[] = [];
  #count = 0;

  constructor(private readonly folder: string) {}

  /** Returns the line of text that replaces the attachment in the result. */
  async add(base64: string, mimeType: string): Promise<string> {
    const data = Buffer.from(base64, 'base64');
    const what = `${clipped(mimeType, 60) || 'data'}, ${size(data.length)}`;
    if (++this.#count > MAX_FILES) return `[${what}, left out: too many files]`;
    const image = this.images.length < MAX_IMAGES ? await imageForModel(data) : undefined;
    if (image) this.images.push(image);
    const saved = await this.#save(data, imageFormat(data) ?? EXTENSIONS.get(mimeType) ?? 'bin');
    return `[${what}, ${image ? 'shown' : 'not shown'}, ${saved}]`;
  }

  async #save(data: Buffer, extension: string): Promise<string> {
    const path = join(this.folder, `mcp-${randomBytes(4).toString('hex')}.${extension}`);
    try {
      await mkdir(this.folder, { recursive: true });
      await writeFile(path, data, { flag: 'wx' });
      return `saved as ${path}`;
    } catch (error) {
      // The call has run, so the rest of its result still counts.
      return `not saved (${errorCode(error)})`;
    }
  }
}

async function lineOf(each: z.output<typeof part> | undefined, attachments: Attachments): Promise<string> {
  if (!each) return '[a part of an unknown kind was left out]';
  if (each.type === 'text') return each.text;
  if (each.type === 'resource_link') return `[link: ${each.uri}] ${each.name} ${each.description}`.trim();
  if (each.type !== 'resource') return attachments.add(each.data, each.mimeType);
  const { uri, mimeType, text, blob } = each.resource;
  return `[resource: ${clipped(uri, 300)}]\n${blob ? await attachments.add(blob, mimeType) : text}`;
}

/** `folder` is the session's own. */
export async function resultOf(result: unknown, folder: string): Promise<ToolResult> {
  const { content, structuredContent: structured, isError } = answer.parse(result);
  const attachments = new Attachments(join(folder, 'work'));
  const lines: string[] = [];
  for (const each of content) lines.push(await lineOf(each, attachments));
  // Leave out structured content that repeats a binary part: it would be pages of base64.
  const sent = JSON.stringify(structured);
  const isCopy = content.some((each) => each && 'data' in each && sent?.includes(each.data));
  if (structured && !isCopy && !lines.some((line) => repeats(line, structured))) lines.push(sent);
  return { text: lines.join('\n').toWellFormed(), images: attachments.images, failed: isError };
}
