// What a command line needs from the computer itself, which a trusted project's sandbox does not give it. That sandbox
// has its own processes and network, reaches no host socket, hides the home, and writes only the project without `.git`.
// Pure. A command that is missed here is still contained: it fails in the sandbox.

import { resolve } from 'node:path';
import { isWithin } from '../../system/paths.ts';
import type { Call, ShellAnalysis } from './analysis.ts';
import { gitCallOf, mayRunProgram, needsCredentials, writesRepository } from './git/changes.ts';
import { names } from './names.ts';
import { type HostCommand, hostCommandOf } from './programs/host.ts';
import { SYSTEM } from './programs/system.ts';
import { VERSIONS } from './programs/versions.ts';
import { fromWords, isKnown } from './words/pattern.ts';

/** The programs of `SYSTEM` that give the same answer inside the sandbox. */
const SAME_INSIDE = names('date cal which type arch nproc locale sw_vers');
const HOST_STATE = /^\/proc(\/(\d+|net|mounts)(\/|$)|$)/;
/** These change files and run none. */
const CHANGES_FILES = names('rm rmdir mkdir touch cp mv ln tee chmod chown chgrp');

/** The short names of the commands, anywhere in the line, that cannot work in the sandbox: `git commit`, `sudo`. */
export function hostCommandsIn(line: ShellAnalysis): string[] {
  return [...new Set(line.calls.flatMap((call) => hostCommand(call, line)?.name ?? []))];
}

/**
 * Whether the line can get full access without running any of the project's files: it is plain, and each command is
 * read-only or a host command that runs none. The caller must check git's hooks.
 */
export function onlyHostCommands(line: ShellAnalysis): boolean {
  const doubtfulCd = line.commands.some(
    ({ readOnly, words: [name = ''] }) => !readOnly && /^(cd|pushd|popd)$/.test(name),
  );
  return line.plain && !doubtfulCd && line.calls.every((call) => call.readOnly || runsNoProjectFile(call, line));
}

/** Whether the line has a read-only command whose answer would be wrong inside the sandbox, such as `ps`. */
export function looksAtMachine({ calls, reads }: ShellAnalysis): boolean {
  const looks = ({ program, args, readOnly }: Call): boolean =>
    readOnly &&
    Object.hasOwn(SYSTEM, program) &&
    !SAME_INSIDE.has(program) &&
    !(program === 'docker' && /^(-v|--version)?$/.test(args.join(' ')));
  return calls.some(looks) || reads.some(({ path }) => HOST_STATE.test(path));
}

/** Whether all that the line changes is in its `writes`. */
export function changesOnlyNamedFiles({ plain, calls, writes }: ShellAnalysis): boolean {
  return plain && writes.length > 0 && calls.every(({ readOnly, program }) => readOnly || CHANGES_FILES.has(program));
}

/** A version manager runs whichever program the project's files name, even to print its version. */
export function asksVersion({ calls }: ShellAnalysis): boolean {
  return calls.some(({ program }) => Object.hasOwn(VERSIONS, program));
}

/** The subcommands of the line's git commands that are not read-only. One that is known only at run time is left out. */
export function gitSubcommandsIn({ calls }: ShellAnalysis): string[] {
  return [...new Set(calls.flatMap((call) => (call.readOnly ? [] : (gitCallOf(call)?.subcommand ?? []))))];
}

function hostCommand(call: Call, line: ShellAnalysis): HostCommand | undefined {
  if (call.readOnly) return undefined;
  const git = gitCallOf(call);
  if (!git) return hostCommandOf(call.program, fromWords(call.args));
  const needed = needsCredentials(git) || (writesRepository(git) && !isTemporary(git.target, line));
  return needed ? { name: `git ${git.subcommand}`, mayRunProjectFiles: mayRunProgram(git) } : undefined;
}

/** In a line that uses the temporary folder, a path that is known only at run time is taken to be there. */
function isTemporary(path: string, { temp }: ShellAnalysis): boolean {
  if (!temp) return false;
  return !isKnown(path) || (!!temp.path && isWithin(resolve(path), resolve(temp.path)));
}

function runsNoProjectFile(call: Call, line: ShellAnalysis): boolean {
  if (!call.installed || call.args.includes(undefined)) return false;
  if (CHANGES_FILES.has(call.program)) return call.wrapper === 'sudo' || call.wrapper === 'doas';
  // `ssh host sh < deploy.sh` runs the file, although on another computer.
  if (call.program === 'ssh' && line.reads.some(({ namesOnly }) => !namesOnly)) return false;
  return hostCommand(call, line)?.mayRunProjectFiles === false;
}
