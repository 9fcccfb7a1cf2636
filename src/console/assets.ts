// Serves the files of the built page.
import { readFile } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import { extname } from 'node:path';
import { t } from '../i18n/text.ts';
import { buildPath } from '../system/build.ts';
import { HttpProblem } from './http.ts';

/** No part begins with a dot, so none leads out of the folder. */
const PLAIN_PATH = /^(\/[\w-][\w.-]*)+$/;

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
};

export const NOT_FOUND = t('There is nothing at this address.', '这个地址没有内容。');

export async function serveAsset(pathname: string, response: ServerResponse): Promise<void> {
  const path = pathname === '/' ? '/index.html' : pathname;
  const type = PLAIN_PATH.test(path) && TYPES[extname(path)];
  const data = type && (await readFile(buildPath(`console${path}`)).catch(() => undefined));
  if (!type || !data) throw new HttpProblem(404, NOT_FOUND);
  response.writeHead(200, { 'content-type': type }).end(data);
}
