// Tools describe, policy decides: `plan` changes nothing, and only the gate calls `run`.
import type { z } from 'zod';
import type { Address } from '../channels/contract.ts';
import type { Mask } from '../i18n/mask.ts';
import type { Text } from '../i18n/text.ts';
import type { Reach } from '../system/addresses.ts';
import type { Image } from '../system/images.ts';

/** Reaches a web address. `reach` and `addresses` are where that leads, as far as is known before a name is resolved or after. */
export interface Fetch {
  kind: 'fetch';
  url: string;
  reach: Reach;
  addresses?: string[];
  /** Set if a page, and not the call, chose the address. A local page may be the model's work, and ask its host anything. */
  ledBy?: 'public-page' | 'local-page';
}

/** What a call would do to the world. Every path is a real path. */
export type Effect =
  /** `recursive`: it would also read whatever lies below, without skipping the context's `hidden` paths. */
  | { kind: 'read'; path: string; recursive?: boolean }
  /** Sends an owner, in private, a file from the `output/` of one of their sessions. It is a read that needs no scope. */
  | { kind: 'read'; path: string; recursive?: false; isOwnOutput: true }
  | { kind: 'write'; path: string }
  /** Shows a secret that the call does not name: in this file or a stored version of it, or `maybe` one in this folder. */
  | { kind: 'secret'; path: string; maybe?: boolean }
  /** A command line, which the gate takes apart into what it reads, writes and runs. `unconfined`: another program runs it. */
  | { kind: 'shell'; command: string; cwd: string; unconfined?: boolean }
  /** The command asks to run outside the sandbox of a trusted project. */
  | { kind: 'full-access' }
  /** Lets a trusted project's commands read this secret file from now on. */
  | { kind: 'show-secret'; path: string }
  /** Looks at this computer itself, beyond any file. */
  | { kind: 'machine' }
  /** Leaves a process running after the call has ended. */
  | { kind: 'background' }
  /** Runs code that is not ours, a plugin's or an MCP server's, which may do anything. */
  | { kind: 'external' }
  | Fetch
  /** Runs code in the sandbox. */
  | { kind: 'script'; network: boolean }
  | { kind: 'install' }
  /** Acts in a browser or on the desktop as the owner would, which can do whatever a command can. */
  | { kind: 'control' }
  /** Does nothing but ask an owner for a yes or no, on behalf of another program. */
  | { kind: 'consent' }
  /** Starts subtasks, whose own calls are judged one by one. */
  | { kind: 'delegate' }
  /** Ends a job that the session began. It never asks, but it does not count as a read. */
  | { kind: 'halt' }
  /** Ends a job that another session began. */
  | { kind: 'halt-other' }
  /** Ends plan mode. */
  | { kind: 'plan'; text: string }
  | { kind: 'settings' }
  /** Stores something that outlives the session: a memory, a skill, an event, a reminder. */
  | { kind: 'save' }
  /** Stores or sets off an agent task that runs with nobody watching. `isWatch`: a repeated check, with no agent. */
  | { kind: 'automate'; isWatch?: boolean }
  /** Sends to another chat or group than the one that asked. */
  | { kind: 'send' }
  /** Adds a folder to the session's scope. `opensProject`: it becomes the working folder. */
  | { kind: 'widen'; path: string; opensProject?: boolean }
  /** Needs the person's answer, which `run` is given. */
  | { kind: 'question'; choices: string[] };

export type Audience = 'private' | 'group' | 'guest';

export interface SandboxOrder {
  project: string;
  /** It runs because the project is trusted, and ends with that trust. */
  trusted: boolean;
  /** The command is known only to read, so the project is read-only too. */
  reads: boolean;
  /** Otherwise the line must be screened for secret files, as outside the sandbox. */
  hidesSecrets: boolean;
  /** The secret files that it names, which its card lets it read. */
  shows: string[];
  /** Without trust, the hosts that it reaches unasked. */
  sites?: string[];
  /** It asks about processes or the network, and will see only the sandbox's. */
  looksAtMachine: boolean;
}

/** Where a call happens. */
export interface CallContext {
  /** The session and the turn that the person knows. A subtask works on their behalf. */
  sessionId: number;
  turnId: number;
  /** The session whose model made the call: the same, or a subtask's. */
  callerId: number;
  /** An external client made the call. Each of its calls has a `callerId` of its own. */
  external?: boolean;
  callId: number;
  /** The chat that the turn answers. */
  address: Address;
  /** The working folder, as a real path. When it is `folder`, it may not exist yet. */
  cwd: string;
  /** The session's own folder. It and its `input/ work/ output/ tmp/` are made on first use. */
  folder: string;
  /** The folders in scope, as real paths. */
  scope: readonly { path: string; readOnly: boolean }[];
  /** What earlier runs of this call gave as `needs`. The gate has cleared all of it by the time `run` is called. */
  found: readonly Effect[];
  /** Who can read the replies: only owners, a group that no guest has spoken in, or a guest. */
  audience: Audience;
  /** How many characters of its result the model is given, at most `MAX_RESULT_LENGTH`. */
  room: number;
  /** Whether a listing or search must skip this real path: credentials, the gateway's home, and what a rule denies. */
  isHidden(path: string): boolean;
  /** Whether this real path is a secret file, such as `.env`. It is listed, but opened only after a card. Give `content` for a file that is not on the disk. */
  isSecret(path: string, content?: Buffer): boolean;
  /** Hides the gateway's keys, and the values of the secret files that this call was not cleared to read. Use it before cutting a text. */
  mask: Mask;
  /** Whether the gate would let this call do that with no card. */
  allows(effect: Effect): boolean;
  /** False if the caller's agent or a rule bars the tool of this name, whatever its input. */
  mayUse(tool: string): boolean;
  /** The sandbox in which the gate has cleared this call's command to run, if any. Ask only in `run`. */
  sandbox(): SandboxOrder | undefined;
}

/** What a card shows of a call, beside its title. */
export interface Preview {
  /** Shown whole and fenced: the command, the diff, the text to send. */
  block?: { language: string; text: string };
  /** Short lines of Markdown, with outside text escaped. */
  lines?: Text[];
  /** Makes the card an offer to take or leave, with these labels, and a View button that sends `view`. */
  offer?: { yes: Text; no: Text; view: string };
  /** Identifies what the call depends on, such as a file's content. If it changes under a card, nothing runs. */
  fingerprint?: string;
}

export interface Links {
  urls: string[];
  /** The address that was asked for. Without it, they are a search's results. */
  page?: string;
}

export interface ToolResult {
  /** For the model. The gate masks secrets in it, and cuts it if it is long. */
  text: string;
  images?: Image[];
  failed?: boolean;
  /** With `failed`: it began and gave no result, as when its program died. The call is stored as "outcome unknown". */
  cutOff?: boolean;
  /** Web addresses that the outside gave, and that the model may therefore go on to. */
  links?: Links;
  /** Why it failed, for the card on which it was approved. Markdown. */
  onCard?: Text;
  /** Database work that commits together with the result, and so happens exactly once. */
  commit?: () => void;
  /** `commit` hands the call to subtasks, and its real result comes when they end. */
  delegated?: boolean;
  /**
   * It found something that was not in its plan, such as a redirect to a private address, and stopped with nothing
   * changed. The call is judged again with these effects added, and then run from the start.
   */
  needs?: Effect[];
  /** It left a job running, which may change files until this resolves. */
  continues?: Promise<unknown>;
}

/** What has to be done so that a command line shows no secret file unasked. */
export interface Screening {
  /** What it would show, and the gate has not cleared. */
  needs: Effect[];
  /** Shell source to put before the line, which makes its searches skip secret files. */
  prelude: string;
  /** Those files. */
  skipped: string[];
  /** Tells the model which. */
  note: string;
}

export interface Plan {
  /** A few plain words for the top of the card: "Run a command". */
  title: Text;
  /** What the call is about, for its one line of progress: the command, or a path. */
  subject: string;
  effects: Effect[];
  /** Called before `run`, and only if the policy does not refuse the effects, so it may read. Throw if the call cannot work. */
  preview?(): Preview | Promise<Preview>;
  /** Does exactly what was previewed, and stops soon after `signal` aborts. An error becomes a failed result. */
  run(signal: AbortSignal, answer: string | undefined): ToolResult | Promise<ToolResult>;
  /** All that it changes is in `commit`, so a crash before the result leaves nothing half done. */
  atomic?: boolean;
}

/**
 * - `automation` runs with nobody watching, and must not widen its own rights.
 * - `child` is any child session, such as a subtask. It leaves settings and plans to its parent.
 * - `external` is another program. It has no model here, and its calls run in a child session.
 */
export type RestrictedCaller = 'automation' | 'child' | 'external';

export interface Tool<Input = unknown> {
  name: string;
  /** For the model. Every word of a listed tool is sent with every request. */
  description: string;
  input: z.ZodType<Input>;
  /** The JSON Schema that the model is shown, for a tool that came with one. Otherwise it is made from `input`. */
  schema?: Record<string, unknown>;
  /** In the small fixed set that is always offered. The others are found with `find_tools`. */
  listed?: boolean;
  /** Only for external clients. A model can neither find nor call it. */
  externalOnly?: boolean;
  /** Callers that may never use it, whatever the mode. */
  barredFrom?: RestrictedCaller[];
  /** An offer may call it: a turn that proposes something after a task, and can use no other tool. */
  offerable?: boolean;
  /** More words that `find_tools` matches, in both languages. */
  keywords?: string;
  /** What Always allow lets through, worded to fit the sentence in `describeGrant`. Without it, a card gives the tool's name. */
  covers?: Text;
  /** The string field of the input that Edit on a card replaces. */
  editable?: string;
  /** For a tool that only shows the person a status. A transcript then shows the latest status in place of its calls. */
  status?(input: unknown): Text;
  /** Throws, with the cause and the next step, if the input is invalid. Reads no file's content. */
  plan(input: Input, context: CallContext): Plan;
}

/** Tools that are unknown until something has been loaded or started. They are never listed, only found. */
export interface ToolSource {
  /** What the name of each begins with, such as `plugin__jira__`. */
  prefix: string;
  /** Those that are known by now. */
  tools(): Tool[];
  /** Quick once it has succeeded. Rejects with the cause and the next step. */
  load(signal: AbortSignal): Promise<void>;
}

/** Infers the type of `plan`'s input from the schema. */
export function defineTool<Input>(tool: Tool<Input>): Tool {
  return tool;
}

/** A result longer than this many characters is cut to its head and tail. */
export const MAX_RESULT_LENGTH = 30_000;
