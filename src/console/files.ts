// The files that the page may fetch: those kept for it, and what lies in a session's input/ and output/.
// Scripts and guests can write there, so no link is followed, and only a raster image is served as what it is.
import { closeSync, constants, fstatSync, lstatSync, openSync, readSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { basename, join, relative } from 'node:path';
import type { Session } from '../agent/sessions/session.ts';
import { storedFile } from '../channels/web/stored-files.ts';
import { t } from '../i18n/text.ts';
import { imageFormat } from '../system/images.ts';
import { isWithin, realPath } from '../system/paths.ts';
import { filesIn, MAX_BYTES } from '../tools/chat/file-sender.ts';
import type { FileRef } from './api.ts';
import { HttpProblem } from './http.ts';
import type { ConsoleParts } from './parts.ts';

const SHOWN = ['input', 'output'];
const MAX_LISTED = 100;
const IN_SESSION = /^session\.(\w+)\.([\w-]+)$/;

export const GONE = t('That file is not here, or no longer is.', '这个文件不存在，或已被删除。');

/** The first `most` bytes of a regular file whose path holds no link. */
function read(path: string, most: number): { data: Buffer; bytes: number } | undefined {
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stats = fstatSync(file);
    // Checked after opening, so that a folder swapped for a link and back again does not pass.
    if (!stats.isFile() || realPath(path, '/') !== path || lstatSync(path).ino !== stats.ino) return undefined;
    const data = Buffer.alloc(Math.min(most, stats.size));
    return { data: data.subarray(0, readSync(file, data)), bytes: stats.size };
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function described(ref: string, place: { path: string; name: string } | undefined): FileRef | undefined {
  const start = place && read(place.path, 12);
  return start && { ref, name: place.name, bytes: start.bytes, image: imageFormat(start.data) !== undefined };
}

function placeIn(session: Session, name: string): { path: string; name: string } | undefined {
  const folder = realPath(session.folder, '/');
  const path = join(folder, name);
  return SHOWN.some((each) => isWithin(path, join(folder, each))) ? { path, name: basename(path) } : undefined;
}

export class Files {
  constructor(private readonly deps: Pick<ConsoleParts, 'home' | 'sessions'>) {}

  kept(ref: string): FileRef | undefined {
    return described(ref, this.#keptPlace(ref));
  }

  /** `name` is relative to the session's folder. */
  inSession(session: Session, name: string): FileRef | undefined {
    return described(`session.${session.code}.${Buffer.from(name).toString('base64url')}`, placeIn(session, name));
  }

  of(session: Session): FileRef[] {
    const folder = realPath(session.folder, '/');
    return SHOWN.flatMap((each) => filesIn(join(folder, each)).slice(0, MAX_LISTED)).flatMap(
      ({ path }) => this.inSession(session, relative(folder, path)) ?? [],
    );
  }

  serve(ref: string, response: ServerResponse): void {
    const [, code = '', name = ''] = IN_SESSION.exec(ref) ?? [];
    const session = this.deps.sessions.byCode(code);
    const place = session ? placeIn(session, Buffer.from(name, 'base64url').toString()) : this.#keptPlace(ref);
    const file = place && read(place.path, MAX_BYTES);
    if (!file) throw new HttpProblem(404, GONE);
    if (file.bytes > MAX_BYTES)
      throw new HttpProblem(
        413,
        t(`It is too large to fetch here. Open ${place.path}.`, `文件太大，请直接打开 ${place.path}。`),
      );
    const format = imageFormat(file.data);
    const encoded = encodeURIComponent(place.name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
    response.writeHead(200, {
      'content-type': format ? `image/${format}` : 'application/octet-stream',
      'content-disposition': `${format ? 'inline' : 'attachment'}; filename*=UTF-8''${encoded}`,
    });
    response.end(file.data);
  }

  #keptPlace(ref: string): { path: string; name: string } | undefined {
    return storedFile(realPath(this.deps.home, '/'), ref);
  }
}
