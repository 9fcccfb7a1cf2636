import { Machine } from '../support/gateway.ts';
import { listen } from '../support/util.ts';

/** A machine on which the search for Ollama finds only a server that is not one. */
export async function newMachine(machine = new Machine()) {
  machine.env.OLLAMA_HOST = (await listen((_request, _body, response) => response.writeHead(404).end())).url;
  return machine;
}

export async function run(machine, args, env) {
  const process = machine.spawn(args, { env, stdin: 'pipe' });
  return { code: await process.exited, output: process.output };
}

/** A server of the test's own that hangs up on everyone. */
export async function deadAddress() {
  const { server, url } = await listen(() => {});
  server.on('connection', (socket) => socket.destroy());
  return url;
}

export const configText = (machine) => machine.read(`${machine.home}/config.json`);
export const saved = (machine) => JSON.parse(configText(machine));
