// A user's repository, and a gateway that works in it.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { needsGit, needsSandbox } from '../support/programs.ts';

const GIT_CONFIG = '[user]\n\tname = Test\n\temail = test@example.com\n[init]\n\tdefaultBranch = main\n';

/** Runs git as the user would, outside the gateway. */
export function git(world, ...args) {
  return execFileSync('git', args, { cwd: world.project, env: world.env, encoding: 'utf8', stdio: 'pipe' });
}

/** Makes the project a repository, with `files` committed. */
export function commitProject(world, files) {
  needsGit();
  world.write('../.gitconfig', GIT_CONFIG);
  for (const [name, content] of Object.entries(files)) world.write(name, content);
  git(world, 'init');
  git(world, 'add', '-A');
  git(world, 'commit', '-m', 'Start');
}

/** A started gateway whose project is a repository that is not trusted yet. */
export async function repositoryWorld(World, context, files = { 'a.txt': 'one\n' }, config = {}) {
  needsSandbox(context);
  const world = await World.create(config);
  commitProject(world, files);
  await world.start();
  return world;
}

export async function trustedWorld(...given) {
  const world = await repositoryWorld(...given);
  const { text } = await world.reply('/trust');
  if (!text.includes('Trusted')) throw new Error(text);
  return world;
}

/** A web server on this machine, outside the sandbox. `requests` are the paths that it was asked for. */
export async function localServer(answer = 'hello from outside') {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.end(answer);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { port, url: `http://127.0.0.1:${port}`, requests };
}

/** A command that prints what an address answers. Node 20's `fetch` uses no proxy. */
export const fetching = (url) => `node -e 'fetch("${url}").then((r) => r.text()).then(console.log)'`;

/** A line whose text tells the gate nothing, so that only the sandbox can stop it. */
export const disguised = (line) => `echo ${Buffer.from(line).toString('base64')} | base64 -d | bash`;
