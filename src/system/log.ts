// Lines are written as they happen, so a crash loses none, and no failure to write one reaches the caller.
import {
  appendFileSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { type Logger, pino, stdSerializers, stdTimeFunctions } from 'pino';
import { revealed } from '../i18n/markdown.ts';

/** A full log becomes `nodgate.log.1`, replacing the one before. */
const FULL_BYTES = 10 * 1024 * 1024;

export interface LogOptions {
  folder: string;
  level: string;
  stderr: boolean;
  mask(text: string): string;
}

export function logPath(folder: string): string {
  return join(folder, 'nodgate.log');
}

/** Where launchd puts what the process prints. */
export function serviceOutputPath(folder: string): string {
  return join(folder, 'service.log');
}

/** launchd holds the file open to append, and never rotates it. So it is copied and emptied, not renamed. */
export function rotateServiceOutput(folder: string): void {
  const path = serviceOutputPath(folder);
  try {
    if (statSync(path).size < FULL_BYTES) return;
    copyFileSync(path, `${path}.1`);
    truncateSync(path);
  } catch {
    // Only launchd makes the file, and a full disk must not keep the gateway from starting.
  }
}

const TROUBLE_LINE = /^\{"level":"(warn|error|fatal)","time":"([^"]+)".*$/gm;
/** The gateway's own words, before the colon or line break after which it gives a cause. */
const OWN_MESSAGE = /"msg":"([^"\\:`]*)(?:[^"\\]|\\.)*"\}$/;

/** A warning or an error can quote a conversation. Those since `time` keep only their time and their first words. */
export function stripLogsSince(folder: string, time: number): void {
  const paths = [logPath(folder), serviceOutputPath(folder)].flatMap((path) => [path, `${path}.1`]);
  for (const path of paths.filter(existsSync)) {
    const text = readFileSync(path, 'utf8');
    const stripped = text.replace(TROUBLE_LINE, (line, level: string, at: string) =>
      Date.parse(at) < time ? line : JSON.stringify({ level, time: at, msg: OWN_MESSAGE.exec(line)?.[1] }),
    );
    if (stripped !== text) writeFileSync(path, stripped, { flush: true });
  }
}

/** The file is opened for each line, so it can be deleted or rotated from outside at any time. */
function appendLine(path: string, line: string): void {
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  else if (stat.size >= FULL_BYTES) renameSync(path, `${path}.1`);
  appendFileSync(path, line, { mode: 0o600 });
}

function detail(value: unknown): string {
  const isError = typeof value === 'object' && value !== null && 'stack' in value && 'message' in value;
  return JSON.stringify(isError ? value.message : value);
}

/** One line for a terminal. Stack traces stay in the file, and outside text cannot move the cursor. */
function readable(line: string): string {
  const { time, level, msg = '', ...fields } = JSON.parse(line) as Record<string, unknown>;
  const clock = new Date(String(time)).toTimeString().slice(0, 8);
  const details = Object.entries(fields).map(([name, value]) => `${name}=${detail(value)}`);
  const words = [clock, String(level).toUpperCase().padEnd(5), msg, ...details].join(' ');
  return `${revealed(words).replaceAll('\n', '\\n')}\n`;
}

function ignore(): void {}

function printLine(line: string): void {
  // A closed pipe is reported as an event, which ends the process unless someone listens.
  if (!process.stderr.listeners('error').includes(ignore)) process.stderr.on('error', ignore);
  process.stderr.write(process.stderr.isTTY ? readable(line) : line);
}

export function createLog({ folder, level, stderr, mask }: LogOptions): Logger {
  const toFile = (line: string): void => appendLine(logPath(folder), line);
  const outputs = stderr ? [toFile, printLine] : [toFile];
  const write = (line: string): void => {
    const masked = mask(line);
    for (const output of outputs) {
      try {
        output(masked);
      } catch {
        // There is nowhere left to report it. The next line tries again.
      }
    }
  };
  return pino(
    {
      level,
      base: null,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: stdSerializers.err, error: stdSerializers.err },
    },
    { write },
  );
}
