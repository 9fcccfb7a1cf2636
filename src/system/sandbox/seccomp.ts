// A read-only mount does not stop a connection to a Unix socket in it, and an abstract socket has no path to hide.
// So a script may make no such socket at all. This is the classic BPF program that says so. Pure.

interface Calls {
  audit: number;
  socket: number;
  socketpair: number;
  /** add_key, request_key and keyctl: the kernel's keyrings hold credentials too. */
  keys: number[];
  /** memfd_create and shmget: memory held through these, or in a mount, counts against no process's limit. */
  memory: number[];
  mount: number;
  ptrace: number;
  processVmWritev: number;
}

const CALLS: Partial<Record<NodeJS.Architecture, Calls>> = {
  x64: {
    audit: 0xc000003e,
    socket: 41,
    socketpair: 53,
    keys: [248, 249, 250],
    memory: [319, 29],
    mount: 165,
    ptrace: 101,
    processVmWritev: 311,
  },
  arm64: {
    audit: 0xc00000b7,
    socket: 198,
    socketpair: 199,
    keys: [217, 218, 219],
    memory: [279, 194],
    mount: 40,
    ptrace: 117,
    processVmWritev: 271,
  },
  arm: {
    audit: 0x40000028,
    socket: 281,
    socketpair: 288,
    keys: [309, 310, 311],
    memory: [385, 307],
    mount: 21,
    ptrace: 26,
    processVmWritev: 377,
  },
};
/** It can open sockets without the calls above. */
const IO_URING_SETUP = 425;
/** The newer way to mount. */
const FSOPEN = 430;
const X32_CALLS = 0x40000000;
const [AF_INET, AF_INET6, AF_NETLINK] = [2, 10, 16];
const [SOCK_STREAM, SOCK_SEQPACKET, SOCK_TYPE_MASK] = [1, 5, 0xf];
/** Offsets in `struct seccomp_data`. */
const [NUMBER, ARCHITECTURE, FIRST_ARGUMENT, SECOND_ARGUMENT] = [0, 4, 16, 24];

type Instruction = [code: number, skipIfTrue: number, skipIfFalse: number, value: number];

const ALLOW: Instruction = [0x06, 0, 0, 0x7fff0000];
const EPERM: Instruction = [0x06, 0, 0, 0x00050001];
const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const and = (mask: number): Instruction => [0x54, 0, 0, mask];
const ifIs = (value: number, ...then: Instruction[]): Instruction[] => [[0x15, 0, then.length, value], ...then];
const unlessIs = (value: number, then: Instruction): Instruction[] => [[0x15, 1, 0, value], then];
const ifAtLeast = (value: number, then: Instruction): Instruction[] => [[0x35, 0, 1, value], then];
const allowOnly = (...values: number[]): Instruction[] => [...values.flatMap((value) => ifIs(value, ALLOW)), EPERM];

/** Nothing for a processor whose system calls are not known here. */
export function socketFilter(architecture: NodeJS.Architecture, limitsMemory = true): Buffer | undefined {
  const calls = CALLS[architecture];
  if (!calls) return undefined;
  const program: Instruction[] = [
    load(ARCHITECTURE),
    ...unlessIs(calls.audit, EPERM),
    load(NUMBER),
    ...ifAtLeast(X32_CALLS, EPERM),
    ...[IO_URING_SETUP, FSOPEN, calls.mount, ...calls.keys, ...(limitsMemory ? calls.memory : [])].flatMap((number) =>
      ifIs(number, EPERM),
    ),
    ...ifIs(calls.socket, load(FIRST_ARGUMENT), ...allowOnly(AF_INET, AF_INET6, AF_NETLINK)),
    // Pipes to children are pairs. One of datagrams could still send to any address.
    ...ifIs(calls.socketpair, load(SECOND_ARGUMENT), and(SOCK_TYPE_MASK), ...allowOnly(SOCK_STREAM, SOCK_SEQPACKET)),
    // Process 1 stays in the group that the gateway can end, and all the others end with it. None may make it leave.
    ...ifIs(calls.ptrace, load(SECOND_ARGUMENT), ...ifIs(1, EPERM), ALLOW),
    ...ifIs(calls.processVmWritev, load(FIRST_ARGUMENT), ...ifIs(1, EPERM), ALLOW),
    ALLOW,
  ];
  const bytes = Buffer.alloc(program.length * 8);
  for (const [index, [code, skipIfTrue, skipIfFalse, value]] of program.entries()) {
    bytes.writeUInt16LE(code, index * 8);
    bytes.set([skipIfTrue, skipIfFalse], index * 8 + 2);
    bytes.writeUInt32LE(value, index * 8 + 4);
  }
  return bytes;
}
