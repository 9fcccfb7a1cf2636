// One run of a watch's command. It leaves nothing running, and no file of output.
import { mkdirSync } from 'node:fs';
import type { Core } from '../../../gateway/core.ts';
import { size } from '../../../i18n/format.ts';
import { code } from '../../../i18n/markdown.ts';
import { type Text, t } from '../../../i18n/text.ts';
import type { Launch } from '../../../sandbox/unattended.ts';
import { judgeUrl } from '../../../system/addresses.ts';
import { certainAddressesIn } from '../../../system/links.ts';
import { isFolder, tildePath } from '../../../system/paths.ts';
import { type ExchangeResult, exchange } from '../../../system/process-exchange.ts';
import { yieldIfDue } from '../../../system/time-slicer.ts';
import { ownersEnvironment } from '../../../tools/shell/environment.ts';
import { readableLength, terminalText } from '../../../tools/shell/terminal-text.ts';
import { type Look, MAX_CONTENT_BYTES, readsContent, type Watch, type WatchedCommand } from './watch.ts';

const TIMEOUT_SECONDS = 60;
const KEPT_OF_FAILURE_BYTES = 16 * 1024;
const PIECE_BYTES = 16 * 1024;

export type CommandDependencies = Pick<Core, 'env' | 'confine' | 'sandboxes'>;

function statusOf(ended: ExchangeResult): Text {
  if (ended.how === 'exited') return t(`exit code ${ended.status}`, `退出码 ${ended.status}`);
  if (ended.how === 'timed-out')
    return t(`it did not end within ${TIMEOUT_SECONDS} s`, `${TIMEOUT_SECONDS} 秒内没有结束`);
  if (ended.how === 'not-started')
    return t(`it could not start: ${code(ended.reason)}`, `无法启动：${code(ended.reason)}`);
  return t('it was killed', '进程被终止');
}

/** A piece at a time, since output that is not UTF-8 is slow to decode. */
async function textOf(output: Buffer, signal: AbortSignal): Promise<string> {
  let [text, rest] = ['', output];
  while (rest.length > PIECE_BYTES) {
    const length = readableLength(rest.subarray(0, PIECE_BYTES), PIECE_BYTES / 2) || PIECE_BYTES;
    text += terminalText(rest.subarray(0, length));
    rest = rest.subarray(length);
    await yieldIfDue(signal);
  }
  return text + terminalText(rest);
}

/** `curl https://example.com` fails as well when this computer is offline. */
function namesPublicSite(command: string): boolean {
  return certainAddressesIn(command).some(
    (url) => judgeUrl(url, { ports: new Set(), addresses: [] }).reach === 'public',
  );
}

/** Rejects if `signal` aborts, or the sandbox that it must run in does not work. */
export async function lookAtCommand(
  watch: Watch & WatchedCommand,
  { env, confine, sandboxes }: CommandDependencies,
  signal: AbortSignal,
): Promise<Look> {
  const { command, cwd, folder, access, sites = [] } = watch;
  if (cwd === folder) mkdirSync(cwd, { recursive: true });
  if (!isFolder(cwd)) {
    const where = code(tildePath(cwd));
    return { isGood: false, status: t(`its folder ${where} is missing`, `找不到它的文件夹 ${where}`), text: '' };
  }
  const keepBytes = readsContent(watch) ? MAX_CONTENT_BYTES + 1 : KEPT_OF_FAILURE_BYTES;
  const run = ({ launcher, ...launch }: Launch): Promise<ExchangeResult> =>
    exchange([...launcher, 'bash', '--norc', '-c', '--', command], {
      ...{ cwd, signal, keepBytes, timeoutMs: TIMEOUT_SECONDS * 1000 },
      ...launch,
    });
  const ended = await (access === 'sandbox'
    ? sandboxes.runUnattended({ project: cwd, folder, sites }, run, signal)
    : run({ launcher: confine(), env: ownersEnvironment(env()) }));
  signal.throwIfAborted();

  if (ended.how !== 'exited' || ended.status !== 0) {
    const text = terminalText(ended.output.subarray(-KEPT_OF_FAILURE_BYTES));
    return { isGood: false, status: statusOf(ended), text, ...(namesPublicSite(command) && { needs: 'internet' }) };
  }
  if (ended.output.length <= MAX_CONTENT_BYTES)
    return { isGood: true, status: statusOf(ended), text: await textOf(ended.output, signal) };
  const limit = size(MAX_CONTENT_BYTES);
  return { isGood: false, status: t(`its output is over ${limit}`, `输出超过 ${limit}`), text: '' };
}
