// Asking a tool for its version. yarn, pnpm, go, mvn and gradle are missing on purpose: even then they may fetch
// or run whatever the project's files name.
import { ancestors, entryExists } from '../disk.ts';
import { type Program, type Programs, unknownProgram } from './program.ts';

function version(...flags: string[]): Program {
  return (args, call) => (args.length === 1 && flags.includes(args[0] ?? '')) || unknownProgram(args, call);
}

const long = version('--version');
const python = version('--version', '-V');
const script = version('--version', '-v');

/** rustup installs, or runs, the toolchain that a project pins. */
const rust: Program = (args, call) =>
  python(args, call) &&
  !ancestors(call.folder).some((folder) => ['', '.toml'].some((end) => entryExists(`${folder}/rust-toolchain${end}`)));

export const VERSIONS: Programs = {
  node: script,
  npm: script,
  ruby: script,
  perl: script,
  php: script,
  python,
  python3: python,
  java: version('--version', '-version'),
  javac: version('--version', '-version'),
  rustc: rust,
  cargo: rust,
  gcc: long,
  'g++': long,
  clang: long,
  make: long,
  cmake: long,
  psql: long,
  sqlite3: long,
};
