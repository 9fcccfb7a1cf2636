// Converts a server's result to text and pictures for the model.
// Binary parts are also saved, so that they can be sent on.
import { randomBytes } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { imageForModel } from '../../documents/image-for-model.ts';
import { clipped, size } from '../../i18n/format.ts';
import { type Image, imageFormat } from '../../system/images.ts';
import { errorCode } from '../../system/paths.ts';
import type { ToolResult } from '../../tools/contract.ts';

const MAX_IMAGES = 8;
const MAX_FILES = 32;
/** Shorter data could also turn up in ordinary text. */
const MIN_COPY_LENGTH = 64;

/** We choose the file name and extension, so that a server cannot create an executable file. */
const SAFE_EXTENSIONS = new Set(
  'pdf docx xlsx pptx odt ods odp epub rtf zip gz tar 7z mp3 wav ogg opus flac m4a mp4 mov webm heic txt csv md json xml ics eml'.split(
    ' ',
  ),
);
/** Text has no signature to be recognised by. */
const TEXT_EXTENSIONS = new Map([
  ['text/plain', 'txt'],
  ['text/csv', 'csv'],
  ['text/markdown', 'md'],
  ['application/json', 'json'],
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

/** The content counts most: servers call much `application/octet-stream`. */
async function extensionOf(data: Buffer, mimeType: string, uri: string): Promise<string> {
  const { fileTypeFromBuffer } = await import('file-type');
  const detected = await fileTypeFromBuffer(data).catch(() => undefined);
  const claims = [
    detected?.ext,
    TEXT_EXTENSIONS.get(mimeType),
    extname(uri).slice(1).toLowerCase(),
    mimeType.split('/')[1],
  ];
  return claims.find((claim) => claim && SAFE_EXTENSIONS.has(claim)) ?? 'bin';
}

class Attachments {
  readonly images: Image[] = [];
  readonly #encoded: string[] = [];

  constructor(private readonly folder: string) {}

  /** Returns the line of text that replaces the attachment in the result. */
  async add(base64: string, mimeType: string, uri = ''): Promise<string> {
    const data = Buffer.from(base64, 'base64');
    const what = `${clipped(mimeType, 60) || 'data'}, ${size(data.length)}`;
    if (this.#encoded.push(base64) > MAX_FILES) return `[${what}, left out: too many files]`;
    const image = this.images.length < MAX_IMAGES ? await imageForModel(data).catch(() => undefined) : undefined;
    if (image) this.images.push(image);
    const saved = await this.#save(data, imageFormat(data) ?? (await extensionOf(data, mimeType, uri)));
    return `[${what}, ${image ? 'shown' : 'not shown'}, ${saved}]`;
  }

  /** A copy of a binary part, as in structured content, would be pages of base64. */
  withoutCopies(text: string): string {
    const long = this.#encoded.slice(0, MAX_FILES).filter(({ length }) => length >= MIN_COPY_LENGTH);
    return long.reduce((shorter, base64) => shorter.replaceAll(base64, '[the saved file]'), text);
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
  return `[resource: ${clipped(uri, 300)}]${blob ? ` ${await attachments.add(blob, mimeType, uri)}` : `\n${text}`}`;
}

/** Structured content without the parts that the result has as content too. Undefined if nothing else is in it. */
function withoutParts(value: unknown, parts: unknown[]): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if ('type' in value && parts.some((each) => isDeepStrictEqual(each, value))) return undefined;
  const entries = Object.entries(value).map(([key, inner]) => [key, withoutParts(inner, parts)] as const);
  const kept = entries.filter(([, inner]) => inner !== undefined);
  if (kept.length === 0 && entries.length > 0) return undefined;
  return Array.isArray(value) ? kept.map(([, inner]) => inner) : Object.fromEntries(kept);
}

/** `folder` is the session's own. `uris` are those of the links in the result. */
export async function resultOf(result: unknown, folder: string): Promise<ToolResult & { uris: string[] }> {
  const { content, structuredContent, isError } = answer.parse(result);
  const attachments = new Attachments(join(folder, 'work'));
  const lines: string[] = [];
  for (const each of content) lines.push(await lineOf(each, attachments));
  const isRepeated = !structuredContent || lines.some((line) => repeats(line, structuredContent));
  const structured = isRepeated
    ? undefined
    : withoutParts(structuredContent, [Object(result).content].flat().slice(0, MAX_FILES));
  if (structured !== undefined) lines.push(JSON.stringify(structured));
  return {
    text: attachments.withoutCopies(lines.join('\n')).toWellFormed(),
    images: attachments.images,
    failed: isError,
    uris: content.flatMap((each) => (each?.type === 'resource_link' ? [each.uri] : [])),
  };
}
