import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { call } from '../../fakes/anthropic.ts';
import { pathWith } from '../../support/programs.ts';
import { listen, scratchFolder } from '../../support/util.ts';

export const python = (code) => call('run_script', { language: 'python', code });

const BUILD = `
import sys, zipfile
path, name = sys.argv[1:]
with zipfile.ZipFile(path, "w") as wheel:
    wheel.writestr(f"{name}.py", f"WORD = '{name}!'")
    wheel.writestr(f"{name}-1.0.dist-info/METADATA", f"Metadata-Version: 2.1\\nName: {name}\\nVersion: 1.0\\n")
    wheel.writestr(f"{name}-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
    wheel.writestr(f"{name}-1.0.dist-info/RECORD", "")`;

/** A package index with a wheel for each name. */
export async function mirror(...names) {
  const folder = scratchFolder();
  const pages = new Map();
  for (const name of names) {
    const file = `${name}-1.0-py3-none-any.whl`;
    execFileSync('python3', ['-c', BUILD, join(folder, file), name]);
    pages.set(`/simple/${name}/`, `<!DOCTYPE html><a href="/${file}">${file}</a>`);
    pages.set(`/${file}`, readFileSync(join(folder, file)));
  }
  const clients = new Set();
  const { url } = await listen((request, _body, response) => {
    clients.add(request.headers['user-agent'].split('/')[0]);
    const type = request.url.endsWith('/') ? 'text/html' : 'application/octet-stream';
    response.writeHead(pages.has(request.url) ? 200 : 404, { 'content-type': type }).end(pages.get(request.url));
  });
  return { index: `${url}/simple`, clients };
}

/** A PATH with all that the gateway needs, and no uv. */
export function withoutUv(world, program = 'python3') {
  const folder = world.path('../bin');
  mkdirSync(folder);
  const real = execFileSync(program, ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim();
  symlinkSync(real, join(folder, 'python3'));
  return pathWith(folder)
    .split(delimiter)
    .filter((each) => !existsSync(join(each, 'uv')))
    .join(delimiter);
}
