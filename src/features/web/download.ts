// Downloads one HTTP response and decompresses it, up to a size limit.
import type { IncomingMessage } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { size } from '../../i18n/format.ts';
import { networkReason, USER_AGENT } from '../../system/http.ts';
import { getOver, type Route } from '../../system/route.ts';
import { readUpTo } from '../../tools/http-service.ts';

const HEADERS = {
  'user-agent': USER_AGENT,
  accept: 'text/markdown, text/html;q=0.9, */*;q=0.8',
  'accept-encoding': 'gzip, br',
};
const REDIRECTS = [301, 302, 303, 307, 308];
const DECOMPRESSORS = new Map([
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

/** A failure that a fallback reader would not fix, so none is tried. */
export class PermanentError extends Error {}

export interface HttpResponse {
  status: number;
  /** The Content-Type header. */
  type: string;
  body: Buffer;
  location?: string;
}

export async function download(url: URL, route: Route, maxBytes: number, signal: AbortSignal): Promise<HttpResponse> {
  const response = await getOver(route, url, HEADERS, signal).catch((error: unknown) => {
    const advice = route.proxy ? 'Check the proxy.' : 'Check the address. A blocked site needs fetch.proxy.';
    throw new Error(`No connection to ${url.host} (${networkReason(error)}). ${advice}`);
  });
  try {
    const { statusCode: status = 0, headers } = response;
    const type = headers['content-type'] ?? '';
    if (REDIRECTS.includes(status) && headers.location) {
      // Node reads a header as Latin-1, and servers write UTF-8 in this one.
      return { status, type, body: Buffer.alloc(0), location: Buffer.from(headers.location, 'latin1').toString() };
    }
    const body = Number(headers['content-length']) > maxBytes ? undefined : await bodyOf(response, maxBytes);
    if (!body)
      throw new PermanentError(
        `It is larger than ${size(maxBytes)} (fetch.maxMb). Download it with a command instead.`,
      );
    return { status, type, body };
  } finally {
    response.destroy();
  }
}

function bodyOf(response: IncomingMessage, maxBytes: number): Promise<Buffer | undefined> {
  const decompressor = DECOMPRESSORS.get(response.headers['content-encoding']?.toLowerCase() ?? '');
  const stream: Readable = decompressor ? pipeline(response, decompressor(), () => {}) : response;
  return readUpTo(stream, maxBytes).catch((error: unknown) => {
    throw new Error(`The download broke off (${networkReason(error)}). Try again.`);
  });
}
