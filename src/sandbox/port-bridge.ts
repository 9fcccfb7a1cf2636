// Makes localhost work both ways between this machine and a project's network namespace. Each port of the machine has
// a stand-in inside, where a connection is judged. Each port of a job has a stand-in outside.
import { once } from 'node:events';
import { createServer, type Server, type Socket } from 'node:net';
import type { Namespace } from './namespace.ts';
import { localPorts } from './tcp-table.ts';

const LOOPBACK = ['127.0.0.1', '::1'];
const FIRST_OPEN_PORT = 1024;
const MAX_PUBLISHED = 64;

interface Owner {
  /** Judges a connection that a command makes to a port of this machine, and makes it if it is allowed. */
  connectOut(port: number, from: Socket): Promise<Socket>;
  /** Ports inside that are the gateway's own. */
  proxyPorts(): number[];
  hasJob(): boolean;
}

export class PortBridge {
  readonly #inside = new Map<number, Server[]>();
  readonly #outside = new Map<number, Server[]>();
  readonly #sockets = new Set<Socket>();
  #updating: Promise<void> = Promise.resolve();
  #isClosed = false;

  constructor(
    private readonly namespace: Namespace,
    private readonly owner: Owner,
  ) {}

  /** Catches up with the ports that have opened and closed on either side. Never rejects. */
  update(): Promise<void> {
    this.#updating = this.#updating.then(() => this.#update()).catch(() => {});
    return this.#updating;
  }

  /** Whether one of the project's own programs listens on the port. */
  async isOwnPort(port: number): Promise<boolean> {
    return (
      !this.#inside.has(port) &&
      !this.owner.proxyPorts().includes(port) &&
      (await localPorts(this.namespace.pid)).has(port)
    );
  }

  connectIn(port: number): Promise<Socket> {
    return this.namespace.connect('127.0.0.1', port).catch(() => this.namespace.connect('::1', port));
  }

  close(): void {
    this.#isClosed = true;
    for (const standIns of [this.#inside, this.#outside]) this.#keepOnly(standIns, new Set());
    for (const socket of this.#sockets) socket.destroy();
  }

  async #update(): Promise<void> {
    const [machines, projects] = await Promise.all([localPorts('self'), localPorts(this.namespace.pid)]);
    for (const port of this.#outside.keys()) machines.delete(port);
    for (const port of [...this.#inside.keys(), ...this.owner.proxyPorts()]) projects.delete(port);
    const published = this.owner.hasJob() ? [...projects].filter((port) => port >= FIRST_OPEN_PORT) : [];
    await this.#standIn(
      this.#inside,
      [...machines].filter((port) => !projects.has(port)),
      (host, port) => this.namespace.listen(host, port),
      (port, from) => this.owner.connectOut(port, from),
    );
    await this.#standIn(
      this.#outside,
      published.filter((port) => !machines.has(port)).slice(0, MAX_PUBLISHED),
      async (host, port) => {
        const server = createServer();
        await once(server.listen(port, host), 'listening');
        return server;
      },
      (port) => this.connectIn(port),
    );
  }

  async #standIn(
    standIns: Map<number, Server[]>,
    ports: number[],
    listen: (host: string, port: number) => Promise<Server>,
    connect: (port: number, from: Socket) => Promise<Socket>,
  ): Promise<void> {
    this.#keepOnly(standIns, new Set(ports));
    const open = async (port: number): Promise<void> => {
      const relay = (server: Server): Server =>
        server.on('error', () => {}).on('connection', (from) => this.#relay(from, connect(port, from)));
      // The port may be taken, and a machine may have no IPv6.
      const servers = await Promise.all(LOOPBACK.map((host) => listen(host, port).then(relay, () => [])));
      if (servers.flat().length > 0) standIns.set(port, servers.flat());
    };
    await Promise.all(ports.filter((port) => !standIns.has(port)).map(open));
    if (this.#isClosed) this.#keepOnly(standIns, new Set());
  }

  #keepOnly(standIns: Map<number, Server[]>, ports: Set<number>): void {
    for (const [port, servers] of standIns) {
      if (ports.has(port)) continue;
      standIns.delete(port);
      for (const server of servers) server.close();
    }
  }

  #relay(from: Socket, connecting: Promise<Socket>): void {
    const track = (socket: Socket): void => {
      socket.allowHalfOpen = true;
      this.#sockets.add(socket.on('error', () => {}).on('close', () => this.#sockets.delete(socket)));
    };
    track(from);
    connecting.then(
      (to) => {
        track(to);
        if (from.destroyed) to.destroy();
        from.on('close', () => to.destroySoon()).pipe(to);
        to.on('close', () => from.destroySoon()).pipe(from);
      },
      () => from.destroy(),
    );
  }
}
