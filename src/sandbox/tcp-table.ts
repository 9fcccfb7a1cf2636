// Reads Linux's tables of TCP sockets, for the network namespace that a process is in.
import { readdir, readFile, readlink } from 'node:fs/promises';

const LISTENING = '0A';
/** As the tables write them: any address, 127.0.0.1 and ::1, and 127.0.0.1 as IPv6. */
const LOCAL = /^(0+|0100007F|0{24}01000000|0{16}FFFF00000100007F)$/;

interface TcpSocket {
  address: string;
  port: number;
  state: string;
  inode: string;
}

const textOf = (path: string): Promise<string> => readFile(path, 'utf8').catch(() => '');

async function socketsOf(pid: number | 'self'): Promise<TcpSocket[]> {
  const tables = await Promise.all(['tcp', 'tcp6'].map((name) => textOf(`/proc/${pid}/net/${name}`)));
  return [...tables.join('').matchAll(/^ *\d+: (\w+):(\w+) \S+ (\w+)(?: +\S+){5} +(\d+)/gm)].map(
    ([, address = '', port = '', state = '', inode = '']) => ({
      address,
      port: Number.parseInt(port, 16),
      state,
      inode,
    }),
  );
}

/** The ports that answer at localhost. */
export async function localPorts(pid: number | 'self'): Promise<Set<number>> {
  const listening = (await socketsOf(pid)).filter(({ address, state }) => state === LISTENING && LOCAL.test(address));
  return new Set(listening.map(({ port }) => port));
}

async function groupsAbove(pid: number): Promise<number[]> {
  const status = await textOf(`/proc/${pid}/status`);
  const [parent = 0, group = 0] = [/^PPid:\s+(\d+)/m, /^NSpgid:\s+(\d+)/m].map((field) =>
    Number(field.exec(status)?.[1] ?? 0),
  );
  return parent > 0 ? [group, ...(await groupsAbove(parent))] : [];
}

/** The groups of the process that connects from `port` in the namespace of `holder`, and of its ancestors. */
export async function connectingGroups(holder: number, port: number): Promise<number[]> {
  const link = (path: string): Promise<string> => readlink(path).catch(() => '');
  const inode = (await socketsOf(holder)).find((each) => each.port === port && each.inode !== '0')?.inode;
  const namespace = await link(`/proc/${holder}/ns/net`);
  for (const pid of (await readdir('/proc')).filter((name) => /^\d+$/.test(name))) {
    if ((await link(`/proc/${pid}/ns/net`)) !== namespace) continue;
    const files = await readdir(`/proc/${pid}/fd`).catch(() => []);
    const open = await Promise.all(files.map((fd) => link(`/proc/${pid}/fd/${fd}`)));
    if (open.includes(`socket:[${inode}]`)) return groupsAbove(Number(pid));
  }
  return [];
}
