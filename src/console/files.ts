// The files that the page may fetch: those stored for the console, and those in a session's input/ and output/.
// Scripts and guests can write there, so no link is followed, and only a raster image is served with its real type.
import { closeSync, constants, fstatSync, lstatSync, openSync, readSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { basename, dirname, join, relative } from 'node:path';
import type { Session } from '../agent/sessions/session.ts';
import { storedFile } from '../channels/web/stored-files.ts';
import { t } from '../i18n/text.ts';
import { imageFormat } from '../system/images.ts';
import { isWithin, realPath } from '../system/paths.ts';
import { filesIn, MAX_BYTES } from '../tools/chat/file-sender.ts';
import type { FileRef, FilesPage } from './api.ts';
import { HttpProblem, offsetIn } from './http.ts';
import type { ConsoleParts } from './parts.ts';
import type { Query } from './routes.ts';

const SERVED_FOLDERS = ['input', 'output'];
const PAGE_SIZE = 100;
const MAX_OUTPUT_BYTES = 1024 * 1024;
const SESSION_REF = /^session\.(\w+)\.([\w-]+)$/;

export const FILE_NOT_FOUND = t('That file is not here, or no longer is.', '这个文件不存在，或已被删除。');

/** The first `max` bytes of a regular file whose path holds no link. */
function readHead(path: string, max: number): { data: Buffer; bytes: number } | undefined {
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stats = fstatSync(file);
    // Checked after opening, so that a folder swapped for a link and back again does not pass.
    if (!stats.isFile() || realPath(path, '/') !== path || lstatSync(path).ino !== stats.ino) return undefined;
    const data = Buffer.alloc(Math.min(max, stats.size));
    return { data: data.subarray(0, readSync(file, data)), bytes: stats.size };
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function toFileRef(ref: string, location: { path: string; name: string } | undefined): FileRef | undefined {
  const head = location && readHead(location.path, 12);
  return head && { ref, name: location.name, bytes: head.bytes, image: imageFormat(head.data) !== undefined };
}

function locateInSession(session: Session, name: string): { path: string; name: string } | undefined {
  const folder = realPath(session.folder, '/');
  const path = join(folder, name);
  return SERVED_FOLDERS.some((each) => isWithin(path, join(folder, each))) ? { path, name: basename(path) } : undefined;
}

export class Files {
  constructor(private readonly deps: Pick<ConsoleParts, 'home' | 'sessions'>) {}

  stored(ref: string): FileRef | undefined {
    return toFileRef(ref, this.#locateStored(ref));
  }

  /** `name` is relative to the session's folder. */
  inSession(session: Session, name: string): FileRef | undefined {
    return toFileRef(
      `session.${session.code}.${Buffer.from(name).toString('base64url')}`,
      locateInSession(session, name),
    );
  }

  page(session: Session, { before }: Query): FilesPage {
    const root = realPath(session.folder, '/');
    const names = SERVED_FOLDERS.flatMap((each) => filesIn(join(root, each))).map(({ path }) => relative(root, path));
    const [start, end] = [offsetIn(before), offsetIn(before) + PAGE_SIZE];
    return {
      files: names.slice(start, end).flatMap((name) => {
        const file = this.inSession(session, name);
        return file ? { ...file, folder: dirname(name) } : [];
      }),
      total: names.length,
      earlier: end < names.length ? String(end) : undefined,
    };
  }

  /** The start of the file in which a call's output was saved, if that was too long for the model. */
  savedOutput(session: Session, callId: number): string | undefined {
    const tmp = join(realPath(session.folder, '/'), 'tmp');
    const saved = filesIn(tmp).find(({ path }) => relative(tmp, path).startsWith(`output-${callId}-`));
    const head = saved && readHead(saved.path, MAX_OUTPUT_BYTES);
    return head && `${head.data}${head.bytes > MAX_OUTPUT_BYTES ? `\n⋯ ${saved.path}` : ''}`;
  }

  read(ref: string): { name: string; data: Buffer } {
    const [, code = '', name = ''] = SESSION_REF.exec(ref) ?? [];
    const session = this.deps.sessions.byCode(code);
    const location = session
      ? locateInSession(session, Buffer.from(name, 'base64url').toString())
      : this.#locateStored(ref);
    const file = location && readHead(location.path, MAX_BYTES);
    if (!file) throw new HttpProblem(404, FILE_NOT_FOUND);
    if (file.bytes > MAX_BYTES)
      throw new HttpProblem(
        413,
        t(`It is too large to fetch here. Open ${location.path}.`, `文件太大，请直接打开 ${location.path}。`),
      );
    return { name: location.name, data: file.data };
  }

  serve(ref: string, response: ServerResponse): void {
    const file = this.read(ref);
    const format = imageFormat(file.data);
    const encoded = encodeURIComponent(file.name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
    response.writeHead(200, {
      'content-type': format ? `image/${format}` : 'application/octet-stream',
      'content-disposition': `${format ? 'inline' : 'attachment'}; filename*=UTF-8''${encoded}`,
    });
    response.end(file.data);
  }

  #locateStored(ref: string): { path: string; name: string } | undefined {
    return storedFile(realPath(this.deps.home, '/'), ref);
  }
}
