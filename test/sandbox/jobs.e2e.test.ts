import { existsSync, renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { localServer } from '../journeys/trust-support.ts';
import { isOpen, reservedPort } from '../support/ports.ts';
import { isRunning } from '../support/processes.ts';
import { eventually } from '../support/util.ts';
import { SandboxWorld, USERS } from './world.ts';

const SERVER = `require('http').createServer((request, response) => response.end('from the job')).listen(process.argv[2]);`;

test.for(USERS)(
  'as %s, a job stays in its sandbox through a kill, and gets its network back',
  async (user, context) => {
    const files = { 'server.js': SERVER, '.env': 'TOKEN=tok-8f3a9c1e5b7d2f604a1c\n' };
    const world = await SandboxWorld.trusted(context, { user, files });
    const [port, outside] = [await reservedPort(), await localServer()];
    const later = `until [ -e go ]; do sleep 0.05; done; touch ../escaped; cat .en? > seen; echo x > .envrc`;
    world.write('later.sh', `${later}; curl -sS --noproxy '' ${outside.url} > fetched; sleep 600`);
    expect(await world.run(`node server.js ${port} & sh later.sh &`)).toContain('stays up, as job 1');
    await eventually('the port to open', () => isOpen(port));

    await world.restart();
    await eventually('the port to open again', () => isOpen(port));
    expect(await world.run(`curl -sS localhost:${port}`)).toContain('from the job');
    world.write('go', '');
    expect(await world.answer(`To 127.0.0.1:${outside.port}`, 'Approve')).toContain('sh later.sh');
    await eventually('the answer', () => world.read('fetched'));
    await eventually('the hook to go', () => !existsSync(world.path('.envrc')));
    expect([world.read('seen'), world.read('../escaped')]).toEqual(['', undefined]);

    // With no gateway to notice, the keeper does.
    await world.kill();
    world.write('.env.new', 'TOKEN=tok-1111111111111111111\n');
    renameSync(world.path('.env.new'), world.path('.env'));
    await eventually('the job to end', () => !isRunning(`server.js ${port}`));
    await world.start();
    await world.telegram.sees('a file that its sandbox guards was replaced');
  },
);

test('no program in the sandbox can take hold of its process 1', async (context) => {
  const attach = `import ctypes\nlibc = ctypes.CDLL(None, use_errno=True)\nprint(libc.ptrace(0x4206, 1, 0, 0), ctypes.get_errno())`;
  const world = await SandboxWorld.trusted(context, { files: { 'attach.py': attach } });
  expect(await world.run('/usr/bin/python3 attach.py')).toMatch(/^-1 1\n/);
});
