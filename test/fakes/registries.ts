// Package registries on loopback, for the real npm, pip and uv. Each serves one small package, `greeter` 1.0.0.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listen, replyJson, scratchFolder } from '../support/util.ts';

/** Writes `files`, and returns the archive that the program makes of them, under the name `archive`. */
function packed(files, program, ...args) {
  const cwd = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), content);
  }
  execFileSync(program, args, { cwd });
  return readFileSync(join(cwd, 'archive'));
}

/** `requests` holds the `url` and the `authorization` of each. */
async function serve(pagesAt) {
  const requests = [];
  const { url } = await listen(({ url: path, headers }, _body, response) => {
    requests.push({ url: path, authorization: headers.authorization });
    const page = pagesAt(url)[path];
    if (!page) replyJson(response, 404, { error: 'Not found' });
    else response.writeHead(200, { 'content-type': page.type }).end(page.body);
  });
  return { url, host: new URL(url).host, requests };
}

/** Its package has a program, `greet`, which prints a module. */
export function npmRegistry() {
  const manifest = { name: 'greeter', version: '1.0.0', bin: { greet: 'greet.js' } };
  const files = {
    'package/package.json': JSON.stringify(manifest),
    'package/index.js': "module.exports = (name) => 'Hello, ' + name;\n",
    'package/greet.js': `#!/usr/bin/env node\nconsole.log('module.exports = "' + require('.')(process.argv[2]) + '";');\n`,
  };
  const tarball = packed(files, 'tar', '-czf', 'archive', 'package');
  const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
  const path = '/greeter/-/greeter-1.0.0.tgz';
  return serve((url) => {
    const versions = { '1.0.0': { ...manifest, dist: { tarball: url + path, integrity } } };
    const body = JSON.stringify({ name: 'greeter', 'dist-tags': { latest: '1.0.0' }, versions });
    return {
      '/greeter': { type: 'application/json', body },
      [path]: { type: 'application/octet-stream', body: tarball },
      '/-/npm/v1/security/advisories/bulk': { type: 'application/json', body: '{}' },
    };
  });
}

/** Its index is at `/simple`. */
export function pythonIndex() {
  const info = 'greeter-1.0.0.dist-info';
  const files = {
    'greeter.py': "def greet(name):\n    return 'Hello, ' + name\n",
    [`${info}/METADATA`]: 'Metadata-Version: 2.1\nName: greeter\nVersion: 1.0.0\n',
    [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`${info}/RECORD`]: `greeter.py,,\n${info}/METADATA,,\n${info}/WHEEL,,\n${info}/RECORD,,\n`,
  };
  const wheel = packed(files, 'python3', '-m', 'zipfile', '-c', 'archive', 'greeter.py', info);
  const name = 'greeter-1.0.0-py3-none-any.whl';
  const link = `<a href="/files/${name}#sha256=${createHash('sha256').update(wheel).digest('hex')}">${name}</a>`;
  return serve(() => ({
    '/simple/greeter/': { type: 'text/html', body: `<!DOCTYPE html><html><body>${link}</body></html>` },
    [`/files/${name}`]: { type: 'application/octet-stream', body: wheel },
  }));
}
