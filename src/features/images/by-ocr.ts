// OCR and pixel analysis run in a new process for each job. So they never block the gateway, a stop simply kills
// the process, and no memory stays in use afterwards.
import { clipped } from '../../i18n/format.ts';
import { exchange } from '../../system/process-exchange.ts';
import { ownProgram } from '../../system/programs.ts';
import { type Line, type Outcome, outcome, scaleBox, type Task } from './contract.ts';
import type { Picture } from './picture.ts';
import { linesFromService, type OcrService } from './service.ts';

const TIMEOUT_MINUTES = 3;

export interface OcrSettings {
  home: string;
  env: NodeJS.ProcessEnv;
  /** Without a service, the local OCR add-on is used. */
  service?: OcrService;
}

export interface Job {
  home: string;
  task: Task;
  /** In base64. */
  png: string;
  /** What a service has read already. */
  lines?: Line[];
}

async function runInProcess(job: Job, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<Outcome> {
  const limits = { timeoutMs: TIMEOUT_MINUTES * 60_000, keepBytes: 8 * 1024 ** 2 };
  const ended = await exchange(ownProgram('ocr-host'), {
    ...limits,
    cwd: job.home,
    env,
    input: JSON.stringify(job),
    signal,
  });
  signal.throwIfAborted();
  if (ended.how === 'timed-out') throw new Error(`OCR took over ${TIMEOUT_MINUTES} minutes. Crop the picture.`);
  // Tesseract prints messages of its own, so the answer is the last line.
  const last = ended.output.toString().trim().split('\n').at(-1) ?? '';
  if (ended.how === 'exited' && ended.status === 0) return outcome.parse(JSON.parse(last));
  const advice = job.lines ? 'Try a smaller picture.' : 'If it happens again, the owner can run: nodgate add ocr';
  throw new Error(`OCR failed (${clipped(last, 300) || ended.how}). ${advice}`);
}

/** The boxes are in the original's pixels. */
export async function runOcr(
  { home, env, service }: OcrSettings,
  { png, scale }: Picture,
  task: Task,
  signal: AbortSignal,
): Promise<Outcome> {
  const read = service && (await linesFromService(service, png, signal));
  const { lines, table, findings } =
    read && task.do === 'lines'
      ? outcome.parse({ lines: read })
      : await runInProcess({ home, task, png: png.toString('base64'), lines: read }, env, signal);
  return {
    table,
    lines: lines.map((each) => ({ ...each, box: scaleBox(each.box, scale) })),
    findings: findings.map((each) => ({ ...each, box: each.box && scaleBox(each.box, scale) })),
  };
}
