// Tells the model what the sandbox has blocked, and how to ask. Programs report it only as their own errors. Pure.

import { basename, relative } from 'node:path';
import { isWithin } from '../system/paths.ts';
import { shownPath } from '../system/raw-paths.ts';
import type { SandboxOrder } from '../tools/contract.ts';
import { outermost } from './layers.ts';
import type { SandboxView } from './project-paths.ts';

const OUTPUT_LENGTH = 6000;
const MAX_NAMES = 8;

const READ_ONLY =
  'It writes only the project and $TMPDIR. In the project, these are read-only: .git, files that other programs run by themselves, packages shared with other projects, and what is too big for a checkpoint.';

const BLOCKED_WRITE = /read-only file ?system|EROFS|resource busy|EBUSY|只读文件系统|设备或资源忙/i;
const MISSING = /no such file|ENOENT|not found|permission denied|EACCES|没有那个文件|未找到命令|权限不够/i;
const NO_NETWORK =
  /EAI_AGAIN|ENOTFOUND|ENETUNREACH|name resolution|service not known|resolve host|network is unreachable|UnknownHost/i;
const NO_SOCKET =
  /(listen|connect) EPERM|(socket|connect|bind)\b.{0,80}not permitted|\[Errno 1\] Operation not permitted$|docker\.sock|no new privileges/im;
const NO_HISTORY = /bad object|unable to read (tree|[\da-f]{7})|VCS status|not a valid object|bad revision|is corrupt/i;
const SETTING =
  /\b(?!ERR_)[A-Z]+_[A-Z_]+\b|\b[Ee]nv(iron\w*)?\b|(API|[Aa]pi).?[Kk]ey|[Cc]redential|[Pp]assword|环境变量/;
const LACKING =
  /missing|not (set|found|defined|provided|configured)|undefined|required|unset|unbound|must be|invalid|failed|KeyError|未设置|缺少/i;
const NO_LOGIN = /\bE401\b|ENEEDAUTH|ERR_PNPM_FETCH_401|401 Error|could not read Username|User for \S+:/;
const TSX_SOCKET = /listen EPERM.*\/tsx-/;
const YARN_OFFLINE = /don't appear to have an internet connection/;
const OTHER_PNPM_STORE = /ERR_PNPM_(UNEXPECTED_STORE|ABORTED_REMOVE_MODULES_DIR)/;
const WRITES_TMP = /(>|tee|-o) ?\/tmp\/[^/\s]+(\s|$)/;

interface Ended {
  line: string;
  output: string;
  failed: boolean;
  /** It is the task's first command that could have read a secret file. */
  isFirst?: boolean;
}

function namesOf(paths: string[], project: string): string {
  const names = [...new Set(paths)].map((path) =>
    shownPath(isWithin(path, project) ? relative(project, path) || 'the whole project' : path),
  );
  return names.slice(0, MAX_NAMES).join(', ') + (names.length > MAX_NAMES ? ' and more' : '');
}

/** The paths that errors name and that the sandbox does not show. The disk is not asked, as that would tell what exists. */
function hiddenPathsIn(output: string, view: SandboxView): string[] {
  const visible = [view.project, ...view.writable, ...view.readable, ...view.toolchains];
  const isOutside = (path: string): boolean =>
    (isWithin(path, view.userHome) || /^\/(home|opt|srv|mnt|media|var|run|tmp)\//.test(path)) &&
    !visible.some((folder) => isWithin(path, folder));
  const errors = output.split('\n').filter((each) => MISSING.test(each));
  return errors.flatMap((each) => each.match(/(?<![\w.:/])\/[^\s'"`:,)‘’]+/g) ?? []).filter(isOutside);
}

/** What only full access would let the command do. */
function blocksIn(output: string, failed: boolean, view: SandboxView): string[] {
  const { project } = view;
  const named = view.readOnly.filter(
    (path) => path === project || (isWithin(path, project) && output.includes(basename(path))),
  );
  const here = named.length > 0 && `Read-only there: ${namesOf(outermost(named), project)}.`;
  const outside = hiddenPathsIn(output, view);
  return [
    BLOCKED_WRITE.test(output) && `The sandbox blocked a write. ${here || READ_ONLY}`,
    outside.length > 0 &&
      `The sandbox hides ${namesOf(outside, project)}, if that exists, and empties /tmp after each command.`,
    NO_NETWORK.test(output) &&
      'The sandbox reaches other hosts only through $HTTPS_PROXY, which this program did not use.',
    failed && NO_SOCKET.test(output) && 'The sandbox allows no Unix socket and no sudo.',
    failed && NO_LOGIN.test(output) && "The sandbox has none of the person's logins, such as a private registry's.",
    OTHER_PNPM_STORE.test(output) && "These packages came from the person's own pnpm store, which the sandbox lacks.",
  ].filter((hint) => typeof hint === 'string');
}

/** A program that finds no `.env` seldom says so. It complains of a missing setting. */
function secretsMissedIn(output: string, failed: boolean, { secretFiles }: SandboxView): string[] {
  const named = secretFiles.filter((path) => output.includes(basename(path)));
  if (named.length > 0) return failed || MISSING.test(output) ? named : [];
  const lacksSetting = (line: string): boolean =>
    /unauthori[sz]ed/i.test(line) || (SETTING.test(line) && LACKING.test(line));
  return failed && output.split('\n').some(lacksSetting) ? secretFiles : [];
}

export function hintsFor({ line, output, failed, isFirst }: Ended, order: SandboxOrder, view: SandboxView): string[] {
  const { project, secretsInHistory } = view;
  const tail = output.slice(-OUTPUT_LENGTH);
  const blocks = blocksIn(tail, failed, view);
  const secrets = secretsMissedIn(tail, failed, view);
  const settings = view.secretFiles.filter((path) => isWithin(path, project) && /env|vars/i.test(basename(path)));
  const whyNoHistory = secretsInHistory?.length
    ? `the versions of the secret ${namesOf(secretsInHistory, project)} in git's history`
    : "git's history, which could not be searched for secrets";
  return [
    ...blocks,
    blocks.length > 0 && 'If that is needed, call again with full_access: true, which asks the person.',
    TSX_SOCKET.test(tail) && 'In place of `tsx FILE`, `node --import tsx FILE` works in the sandbox.',
    failed && YARN_OFFLINE.test(output) && 'Yarn always warns of no internet connection in the sandbox. Ignore that.',
    secrets.length > 0 &&
      `The sandbox hides these secret files: ${namesOf(secrets, project)}. If one is needed, call_tool show_secret_file {path} asks the person.`,
    // A build that finds no .env may succeed, with wrong settings.
    secrets.length === 0 &&
      isFirst &&
      settings.length > 0 &&
      `The sandbox hides ${namesOf(settings, project)}. A build or test that reads it runs without its values, and may not say so. If that matters, call_tool show_secret_file {path}, and run it again.`,
    secretsInHistory &&
      NO_HISTORY.test(tail) &&
      `The sandbox hides ${whyNoHistory}. A line of only read-only commands, such as git log, is not affected while no other command runs.`,
    order.looksAtMachine &&
      "It saw the sandbox's processes, mounts and network, not this computer's. To see those, use a line that only reads, and names no file of the project.",
    !failed && WRITES_TMP.test(line) && 'What it wrote in /tmp is gone, since each command has its own. Use $TMPDIR.',
  ].filter((hint) => typeof hint === 'string');
}
