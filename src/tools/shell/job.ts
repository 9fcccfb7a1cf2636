// A job is what a command leaves running, or a command that was started in the background.
import type { Address } from '../../channels/contract.ts';
import { type Text, t } from '../../i18n/text.ts';
import type { SandboxOrder } from '../contract.ts';

/** What a later gateway needs to look after a sandboxed job. Stored as JSON. */
export interface JobSandbox {
  order: SandboxOrder;
  /** The files and folders that are mounted read-only or hidden, inside what it may write. */
  guarded: string[];
  proxyPort: number;
  /** Its process group, for telling whose a connection is. */
  group: number;
}

export interface JobRecord {
  id: number;
  sessionId: number;
  turnId: number;
  callId: number;
  /** The chat in which it began. */
  address: Address;
  /** Masked. */
  command: string;
  cwd: string;
  startedAt: number;
  /** The model started it in the background, and was promised word of its end. */
  isAwaited: boolean;
  deadline: number | undefined;
  sandbox: JobSandbox | undefined;
  stopping: StopReason | undefined;
  /** For the model. Missing while it runs. */
  outcome: string | undefined;
}

export interface StopReason {
  /** For the model. */
  outcome: string;
  /** For the chat, if nobody there asked for the stop. */
  shown?: Text;
}

export const ON_REQUEST: StopReason = { outcome: 'Stopped on request, with its children.' };

/** A mount belongs to one file. When a program outside replaces that file, as an editor does, the new one is open. */
export function replaced(path = 'a file that the sandbox guards'): StopReason {
  return {
    outcome: `Stopped, because ${path} was replaced, and a running sandbox cannot protect the new one. Start it again if it is still needed.`,
    shown: t('a file that its sandbox guards was replaced', '沙箱保护的某个文件被替换了'),
  };
}

/** Runs before a job's end is recorded, and returns more sentences for the model. Never rejects. */
export type BeforeEnd = (ended: { output: string; failed: boolean }) => Promise<string[]>;

export interface Job extends Omit<JobRecord, 'stopping' | 'outcome'> {
  /** Set if it had ended before this gateway started. */
  endedAt: number | undefined;
  /** For a sandboxed job, that process holds its network namespace open. */
  keeperPid(): number;
  /** Resolves when its processes have gone. If the gateway stops first, it never does. */
  gone: Promise<void>;
  /** Resolves when its end has been recorded. */
  stop(reason: StopReason): Promise<void>;
  beforeEnd?: BeforeEnd;
}

export interface EndedJob extends JobRecord {
  outcome: string;
  endedAt: number;
  status: number | undefined;
  /** Nobody saw its end, as after a power cut. */
  isLost: boolean;
  /** It ended while the gateway was down. */
  isLate: boolean;
  /** The end of its output, masked. */
  tail: string;
}
