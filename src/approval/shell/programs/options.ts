import type { Access } from '../access.ts';

/** What a word means to its program: plain text, a pattern or script, or a path. */
export type Role = 'text' | 'script' | Access;

interface Flag {
  /** One role for each value that it takes. */
  roles: Role[];
  /** The value can only be attached, as in `--color=always`. */
  optional: boolean;
}

export type Flags = ReadonlyMap<string, Flag>;

export interface Options {
  /** Every flag given, known or not. A bundle such as `-la` is split up. */
  flags: string[];
  values: { flag: string; role: Role; word: string }[];
  operands: string[];
  /** Flags and values that came after an operand, where BSD programs take them for file names. */
  late: string[];
  /** Every flag is in the table, spelt in full, with the values it needs. */
  known: boolean;
}

/** A cache. Each list is parsed when its program is first used. */
const defined = new Map<string, Flags>();

/**
 * Reads a table's list of flags:
 *
 *     -abc --all          switches
 *     -nc= --lines=       take a value, attached or as the next word
 *     -f=read             the value has that role; `--arg=text,text` takes two
 *     -U[=] --color[=]    may have an attached value
 *     -NUM                a bare number, as in `head -5`
 */
export function defineFlags(list: string): Flags {
  const flags = defined.get(list) ?? readFlags(list);
  defined.set(list, flags);
  return flags;
}

function readFlags(list: string): Flags {
  const flags = new Map<string, Flag>();
  for (const entry of list.split(/\s+/).filter(Boolean)) {
    const [, name = '', optional, roles] = /^(.+?)(?:(\[=\])|=(.*))?$/.exec(entry) ?? [];
    const flag = {
      roles: roles === undefined ? [] : ((roles || 'text').split(',') as Role[]),
      optional: optional !== undefined,
    };
    const single = name.startsWith('--') || name === '-NUM';
    for (const each of single ? [name] : [...name.slice(1)].map((letter) => `-${letter}`)) flags.set(each, flag);
  }
  return flags;
}

/** Splits arguments as getopt does. With `ordered`, flags end at the first operand. */
export function parseOptions(args: readonly string[], table: Flags, ordered = false): Options {
  const options: Options = { flags: [], values: [], operands: [], late: [], known: true };
  for (let at = 0; at < args.length; at++) {
    const word = args[at] ?? '';
    const isFlag = word.length > 1 && word.startsWith('-');
    if (word === '--' || (ordered && !isFlag)) {
      options.operands = options.operands.concat(args.slice(isFlag ? at + 1 : at));
      break;
    }
    if (!isFlag) {
      options.operands.push(word);
      continue;
    }
    const first = at;
    for (const [name, attached] of splitFlags(word, table)) addFlag(options, name, table, attached, () => args[++at]);
    if (options.operands.length > 0) options.late.push(...args.slice(first, at + 1));
  }
  return options;
}

function splitFlags(word: string, table: Flags): [name: string, attached?: string][] {
  const [, long, value] = /^(--[^=]*)(?:=(.*))?$/s.exec(word) ?? [];
  if (long) return [[long, value]];
  if (table.has('-NUM') && /^-\d+$/.test(word)) return [['-NUM']];
  const flags: [string, string?][] = [];
  for (let at = 1; at < word.length; at++) {
    const name = `-${word[at]}`;
    const flag = table.get(name);
    if (flag?.optional || flag?.roles.length) return [...flags, [name, word.slice(at + 1) || undefined]];
    flags.push([name]);
  }
  return flags;
}

function addFlag(
  options: Options,
  name: string,
  table: Flags,
  attached: string | undefined,
  nextWord: () => string | undefined,
): void {
  options.flags.push(name);
  const flag = table.get(name);
  if (!flag || (attached !== undefined && !flag.optional && flag.roles.length === 0)) options.known = false;
  for (const [index, role] of flag?.roles.entries() ?? []) {
    const word = (index === 0 ? attached : undefined) ?? nextWord();
    if (word === undefined) options.known = false;
    else options.values.push({ flag: name, role, word });
  }
}

/** Whether any flag of a list such as `'-r --recursive'` was given. */
export function hasFlag({ flags }: Options, list: string): boolean {
  return list.split(' ').some((flag) => flags.includes(flag));
}

export function flagValue({ values }: Options, list: string): string | undefined {
  return values.findLast(({ flag }) => list.split(' ').includes(flag))?.word;
}
