// The files and environment variables that a sandboxed script can see.
import { delimiter, dirname, join } from 'node:path';
import { isWithin } from '../../system/paths.ts';
import { hidden, readable, rootsSecrets, system } from '../../system/sandbox/layers.ts';
import type { Layer } from '../../system/sandbox/policy.ts';
import type { PrivatePaths } from '../../tools/shell/confinement.ts';
import { SUPPORT_PATHS } from './python/support.ts';

const OFFICE = ['/usr/lib/libreoffice', '/usr/lib64/libreoffice', '/usr/lib/office6'];
const ALWAYS_PASSED = /^(LANG|LC_[A-Z]+|TZ)$/;
const FOR_NETWORK = /^((https?|all|no)_proxy|SSL_CERT_FILE|REQUESTS_CA_BUNDLE|NODE_EXTRA_CA_CERTS)$/i;

export interface ScriptPaths extends PrivatePaths {
  /** The scope, the interpreters and the skill. */
  reads: string[];
  /** Secret files, and what the owner's rules keep from being read. */
  denied: string[];
  pythonFolder: string;
  /** The session's tmp/, and this run's folder two levels below it. */
  scratch: string;
  cwd: string;
}

export function scriptLayers(paths: ScriptPaths): Layer[] {
  const closed = [...paths.gateway, ...paths.credentials, ...paths.denied, ...OFFICE, ...rootsSecrets()].flatMap(
    hidden,
  );
  const opened: Layer[] = [
    ...system(paths.userHome),
    ...paths.reads.flatMap(readable),
    { access: 'write', path: paths.scratch },
    // No script can then swap another run's folder for a link while the gateway is working in it.
    { access: 'read', path: dirname(paths.cwd) },
    { access: 'write', path: paths.cwd },
  ];
  return [
    ...opened.filter((layer) => !closed.some(({ path }) => isWithin(layer.path, path))),
    ...closed,
    ...[paths.pythonFolder, ...SUPPORT_PATHS].flatMap(readable),
  ];
}

/** Only listed variables are passed on, because the user's may hold keys that the gateway does not know of. */
export function scriptEnvironment(
  env: NodeJS.ProcessEnv,
  { scratch, programs, network }: { scratch: string; programs: string[]; network: boolean },
): NodeJS.ProcessEnv {
  const passed = Object.entries(env).filter(
    ([name]) => ALWAYS_PASSED.test(name) || (network && FOR_NETWORK.test(name)),
  );
  const folders = [...programs.map((program) => dirname(program)), '/usr/local/bin', '/usr/bin', '/bin'];
  return {
    LANG: 'C.UTF-8',
    ...Object.fromEntries(passed),
    PATH: [...new Set(folders)].join(delimiter),
    HOME: scratch,
    TMPDIR: scratch,
    XDG_CACHE_HOME: join(scratch, '.cache'),
    TERM: 'dumb',
    NO_COLOR: '1',
    PYTHONUNBUFFERED: '1',
    PYTHONUTF8: '1',
    // HOME is writable, and what one script left there must not run in the next.
    PYTHONNOUSERSITE: '1',
    // Each of numpy's threads reserves memory that counts against the limit.
    OPENBLAS_NUM_THREADS: '4',
  };
}
