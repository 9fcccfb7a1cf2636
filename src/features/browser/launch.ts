// Finds a browser, and starts the process that drives it.
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join } from 'node:path';
import { expandHome } from '../../system/paths.ts';
import { runProcess } from '../../system/process.ts';
import { findProgram, ownProgram } from '../../system/programs.ts';
import type { GatewayApi, HostApi } from './protocol.ts';
import { RpcChannel } from './rpc.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'microsoft-edge'];
const MAC_APPS = ['Chromium', 'Google Chrome', 'Microsoft Edge'];
/** A browser runs untrusted code, so it gets only the variables that it needs to start and to find its fonts. */
const ALLOWED_VARIABLES = /^(PATH|HOME|USER|TMPDIR|TZ|LANG|LANGUAGE|LC_\w+|XDG_\w+|FONTCONFIG_\w+|LD_LIBRARY_PATH)$/;

export function findBrowser(command: string | undefined, env: NodeJS.ProcessEnv): string {
  if (command) {
    const path = expandHome(command);
    const named = findProgram([basename(path)], path.includes('/') ? { PATH: dirname(path) } : env);
    if (named) return named;
    throw new Error(`browser.command is ${command}, which is not a program here. The owner has to correct it.`);
  }
  const bundles = ['/Applications', join(homedir(), 'Applications')].flatMap((folder) =>
    MAC_APPS.map((app) => join(folder, `${app}.app/Contents/MacOS`)),
  );
  const found = findProgram(NAMES, env) ?? findProgram(MAC_APPS, { PATH: bundles.join(delimiter) });
  if (found) return found;
  throw new Error(
    'No browser was found. The owner can install Chromium, Chrome or Edge (on Debian: apt install chromium), ' +
      'or give its path as browser.command. web_fetch reads pages without one.',
  );
}

/** The host and its browsers end when `signal` aborts, or the gateway dies. */
export function startHost(
  gateway: GatewayApi,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
  onEnd: () => void,
): Promise<RpcChannel<HostApi>> {
  return new Promise((resolve, reject) => {
    let rpc: RpcChannel<HostApi> | undefined;
    let lastOutput = '';
    const ended = (): void => {
      const error = new Error(`The browser has closed. Open the page again. ${lastOutput}`.trim());
      rpc?.fail(error);
      reject(error);
      onEnd();
    };
    runProcess(ownProgram('browser-host'), {
      cwd: '/',
      env: Object.fromEntries(Object.entries(env).filter(([name]) => ALLOWED_VARIABLES.test(name))),
      signal,
      onOutput: (chunk) => {
        lastOutput = (lastOutput + chunk).slice(-500);
      },
      interact: (stdin, stdout) => {
        rpc = new RpcChannel(stdout, stdin, gateway);
        resolve(rpc);
      },
    }).then(ended, ended);
  });
}
