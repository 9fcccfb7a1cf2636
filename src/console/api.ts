// The JSON that the console's page and its server exchange. It imports nothing, so that the page can import it.
// Every request but `proof` carries `Authorization: Bearer <token or pass>` and `Accept-Language: en | zh`, and every
// string for people comes back in that language. A failure is a status with `Failure` as its body.
// Times are milliseconds since 1970.

/** Rendered, and sanitised, by the page. Any other string is plain text. */
export type Markdown = string;

export interface Failure {
  error: string;
}

/** `GET sign-in`. `src/channels/web/access.ts` explains the key and the pass. */
export interface SignedIn {
  key: string;
  pass: string;
}

/** `GET proof?challenge=<random>` */
export interface Proof {
  run: string;
  proof: string;
}

/** A button. Pressing it does exactly what typing its command does. */
export interface Action {
  label: string;
  command: string;
  style?: 'success' | 'danger';
  /** What it was for has ended, so it can no longer be pressed. */
  isOver?: boolean;
}

export interface Choice {
  value: string;
  label: string;
}

export interface SessionSummary {
  code: string;
  /** Empty until the first message. */
  title: string;
  channel: string;
  kind: 'private' | 'group' | 'guest' | 'automation';
  state: 'idle' | 'working' | 'waiting' | 'paused';
  activeAt: number;
  usd: number;
}

/** Its bytes are at `GET /api/files/<ref>`. */
export interface FileRef {
  ref: string;
  name: string;
  bytes: number;
  image: boolean;
}

export type CallState = 'waiting' | 'running' | 'done' | 'failed' | 'unknown' | 'refused' | 'denied' | 'void';

export interface CallDetails {
  /** Unified. */
  diff?: string;
  output?: string;
}

export type Item = { id: string; at: number } & (
  | { kind: 'said'; text: string; who: string; files: FileRef[] }
  | { kind: 'reply'; text: Markdown }
  /** If its diff or its output is cut, `GET /api/<whole>` gives a `CallDetails` with all of both. */
  | ({ kind: 'call'; tool: string; subject: string; state: CallState; tookMs?: number; whole?: string } & CallDetails)
  /** A question or a plan that has been settled. What the person wrote to it follows as `said`. */
  | { kind: 'asked'; title: string; text: Markdown; outcome: string }
  /** What a task changed. `GET /api/diffs/<task>` gives a `DiffPage`. */
  | { kind: 'changes'; task: number; summary: Markdown; isUndone: boolean; actions: Action[] }
  /** A message from the gateway itself: a command's reply, a checklist, a verdict, a failure. */
  | { kind: 'note'; text: Markdown; actions: Action[] }
  | { kind: 'file'; file: FileRef }
);

export interface PillView {
  current: Choice;
  choices: Choice[];
}

export interface SessionView extends SessionSummary {
  /** Oldest first. */
  items: Item[];
  /** Pass it as `before` for the items before these. */
  earlier?: string;
  /** The reply as far as it has been written. */
  streaming?: Markdown;
  /** Each is changed by its command: `/model <value>`, `/think <value>`, `/mode <value>`. */
  pills: { model?: PillView; think: PillView; mode: PillView };
  /** Set if another engine than the built-in one takes its turns. That has its own models, so there is no pill for one. */
  engine?: Markdown;
  /** Plan mode, the agent, the team and the check, where they are on. */
  ways: Markdown[];
  /** `remove` is the command that takes it out of the scope. */
  folders: { path: string; role: 'working' | 'session' | 'notes' | 'added'; readOnly: boolean; remove?: string }[];
  project?: ProjectView;
}

export interface ProjectView {
  name: string;
  path: string;
  isTrusted: boolean;
}

export interface ProjectsPage {
  /** `open` is the command that moves a session there. */
  projects: (ProjectView & { open: string; isMissing: boolean })[];
}

/** What is in a session's `input/` and `output/`. */
export interface FilesPage {
  files: (FileRef & { folder: string })[];
  total: number;
  earlier?: string;
}

/** With no `text` and no `pictures`, the file is of a kind that cannot be shown. */
export interface FilePreview {
  text: string;
  /** Of a `document` there is only the text, without its layout. */
  kind: 'markdown' | 'text' | 'document';
  isCut: boolean;
  /** `data:` addresses. */
  pictures: string[];
}

export interface DiffPage {
  files: { name: string; remarks: Markdown; diff: string; isCut: boolean }[];
  /** What an undo would leave as it is. */
  lasting: Markdown;
  earlier?: string;
}

export interface JobsPage {
  /** The latest first. */
  jobs: {
    id: number;
    command: string;
    folder: string;
    session: { code: string; title: string };
    startedAt: number;
    state: 'running' | 'stopped' | 'ended';
    exitCode?: number;
    stop: string;
  }[];
}

export interface SearchPage {
  sessions: (SessionSummary & { passage?: string })[];
  /** Older sessions are still being indexed. */
  isPartial: boolean;
}

export interface TrayCard {
  code: string;
  kind: 'approval' | 'question' | 'plan' | 'confirm';
  session: { code: string; title: string };
  title: string;
  subject: string;
  /** The full text, with invisible characters spelled out. A plan's language is `markdown`. */
  block?: { language: string; text: string };
  /** The folder, who asks, why, and what the Allow buttons would cover. */
  lines: Markdown[];
  /** What `/edit <code> <text>` replaces. A question also takes `/reply <code> <text>`, and `/deny <code>` a reason. */
  editable?: string;
  /** The buttons, except Edit. Empty while the card is queued behind another card of its session. */
  actions: Action[];
  expiresAt?: number;
  /** The code of the card that was edited into this one. */
  replaces?: string;
}

/** The data that every page shows. */
export interface Overview {
  version: string;
  /** Set if the config names one. */
  language?: 'en' | 'zh';
  /** The latest first. */
  sessions: SessionSummary[];
  /** Of every session, the oldest first. */
  tray: TrayCard[];
  commands: { name: string; summary: string }[];
  /** The number of connectors that are down, plus the number of chats with held messages. */
  troubles: number;
  /** There is no provider and no chat app yet. */
  isFirstRun: boolean;
  runningJobs: number;
}

export interface HealthPage {
  connectors: { kind: string; name: string; state: 'up' | 'down' | 'connecting' | 'idle'; reason?: string }[];
  undelivered: { channel: string; chat: string; count: number; failed: boolean; reason: string }[];
}

export interface CostPage {
  dayLimitUsd: number;
  /** The last 30, the oldest first, empty ones included. */
  days: { date: string; usd: number; models: { model: string; usd: number; requests: number }[] }[];
}

export interface AuditPage {
  /** The latest first. */
  entries: {
    code: string;
    at: number;
    session: { code: string; title: string };
    title: string;
    subject: string;
    block?: { language: string; text: string };
    decision: 'approved' | 'denied' | 'edited' | 'answered' | 'expired' | 'void';
    /** The decision in words, with what it allowed for the session or what was said. */
    detail: Markdown;
    by?: { name: string; channel: string };
    /** Why it asked. */
    reason?: Markdown;
    /** The whole text that an edit put in its place. */
    edited?: string;
    /** The state of the call after it was approved, or of the one that an edit made. */
    result?: CallState;
  }[];
  earlier?: string;
}

/** `GET /api/<name>`. Those that list take `?q=` and `?before=` where it makes sense. */
export interface Pages {
  overview: Overview;
  health: HealthPage;
  cost: CostPage;
  audit: AuditPage;
  jobs: JobsPage;
  projects: ProjectsPage;
  search: SearchPage;
}

// GET /api/sessions/<code>?before=   a `SessionView`
// POST /api/sessions                 `{ reuse?: code }`; a `SubmitResult` with a session in which nothing has been said
// GET /api/session-files/<code>      a `FilesPage`
// GET /api/exports/<code>            `{ name, markdown }`
// GET /api/deletions/<code>          `{ question, command }`: what to ask before a session is deleted, and what deletes it
// GET /api/previews/<ref>            a `FilePreview`
// GET /api/jobs/<id>                 `{ log }`, the end of its output
// GET /api/changes                   a WebSocket (protocols: `changes`, the pass), with a message whenever anything above may have changed

export const MAX_ATTACHMENTS = 20;

/** `POST /api/say`: a message or a typed command. With no `session`, it begins a new one. */
export interface SayRequest {
  /** Made by the page. A request with the same id is handled only once, so a retry is safe. */
  id: string;
  session?: string;
  text: string;
  /** From `POST /api/uploads?name=`, whose body is the file and whose answer is a `FileRef`. */
  files: string[];
}

/** `POST /api/press`: an action, a pill, Stop. `session` is needed where the command is about one. */
export interface PressRequest {
  id: string;
  session?: string;
  command: string;
}

/** The response to `say` and `press`. It is sent once the event is on the disk. */
export interface SubmitResult {
  /** The session to show now: `/new` and `/switch` change it. */
  session?: string;
  /** Why a press did nothing, or its result if no session shows it. */
  toast?: Markdown;
  /** The command refused its arguments, and `toast` says why. Keep what the person typed. */
  isRefused?: boolean;
}
