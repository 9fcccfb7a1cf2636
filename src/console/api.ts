// The JSON that the console's page and its server exchange. Types only, so that the page can import it.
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

export type Item = { id: string; at: number } & (
  | { kind: 'said'; text: string; who: string; files: FileRef[] }
  | { kind: 'reply'; text: Markdown }
  /** `diff` is unified. `output` is cut to a few thousand characters. */
  | { kind: 'call'; tool: string; subject: string; state: CallState; tookMs?: number; diff?: string; output?: string }
  /** A message from the gateway itself: a command's reply, a checklist, a verdict, a failure. */
  | { kind: 'note'; text: Markdown; actions: Action[] }
  | { kind: 'file'; file: FileRef }
);

export interface SessionView extends SessionSummary {
  /** Oldest first. */
  items: Item[];
  /** Pass it as `before` for the items before these. */
  earlier?: string;
  /** The reply as far as it has been written. */
  streaming?: Markdown;
  /** Each is changed by its command: `/model <value>`, `/think <value>`, `/mode <value>`. */
  pills: Record<'model' | 'think' | 'mode', { current: Choice; choices: Choice[] }>;
  /** Plan mode, the agent, the team and the check, where they are on. */
  ways: Markdown[];
  /** `remove` is the command that takes it out of the scope. */
  folders: { path: string; role: 'working' | 'session' | 'notes' | 'added'; readOnly: boolean; remove?: string }[];
  /** What is in its `input/` and `output/`. */
  files: FileRef[];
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
  /** What `/edit <code> <text>` replaces. A question also takes `/answer <code> <text>`, and `/deny <code>` a reason. */
  editable?: string;
  /** The buttons, except Edit. Empty while the card is queued behind another card of its session. */
  actions: Action[];
  expiresAt?: number;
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
    /** The state of the call after it was approved. */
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
}

// GET /api/sessions/<code>?before=   a `SessionView`
// GET /api/changes                   a WebSocket (protocols: `changes`, the pass), with a message whenever anything above may have changed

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
}
