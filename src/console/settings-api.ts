// The JSON of the settings pages. Types only, so that the page can import it. The rules at the top of api.ts apply.
// The gateway describes each page, and the browser draws them all with the same few components.
import type { Choice, Markdown } from './api.ts';

/** `GET /api/settings` */
export interface SettingsIndex {
  pages: { name: string; title: string; summary: string }[];
}

export interface FieldView {
  /** Its path below the form's section, joined by dots. */
  key: string;
  label: string;
  help: string;
  /** `lines` has one entry of a list, or one `NAME=value`, on each line. */
  kind: 'text' | 'secret' | 'number' | 'flag' | 'choice' | 'lines';
  /** As the file has it, with its secrets hidden. Empty if it is not set, and always for a `secret`. */
  value: string;
  /** For a `secret` that is set: what to show in its place. */
  stored?: string;
  /** The default. */
  fallback?: string;
  /** All that a `choice` can be, or suggestions for a `text`. */
  choices?: Choice[];
  isRequired: boolean;
  /** It is shown only on request. */
  isAdvanced: boolean;
  /** Stands for the value in the file. An edit sends it back, and is refused if the value has changed since. */
  stamp: string;
}

export interface ActionView {
  id: string;
  label: string;
  /** It has a text box. */
  input?: { label: string; placeholder?: string; isLong?: boolean };
  /** Asks first, with this name of what it removes. */
  removes?: string;
  isPrimary?: boolean;
  /** It is sent the form's edits. */
  takesEdits?: boolean;
}

export interface PanelView {
  id: string;
  title?: string;
  status?: { tone: 'good' | 'warn' | 'bad' | 'quiet'; text: string };
  note?: Markdown;
  /** Only its title and status are shown at first. */
  isFolded?: boolean;
  /** Rows of a QR code, with `1` for a dark module. */
  qr?: string[];
  /** A text to copy. */
  code?: string;
  rows: { id: string; title: string; detail?: string; actions: ActionView[] }[];
  fields: FieldView[];
  actions: ActionView[];
}

export interface GroupView {
  title?: string;
  note?: Markdown;
  /** For a step of the guide. */
  isDone?: boolean;
  panels: PanelView[];
  /** What can be added. One is shown when it is picked. */
  offers: PanelView[];
}

/** `GET /api/settings/<name>` */
export interface SettingsView {
  title: string;
  summary: string;
  /** Why the file cannot be loaded. Until it is fixed, nothing can be saved. */
  problem?: string;
  /** It waits for something that sends no change event, so ask again soon. */
  isWaiting?: boolean;
  groups: GroupView[];
}

export type Edits = Record<string, { value: string; stamp: string }>;

/** `POST /api/settings/<name>` */
export interface SettingsRequest {
  panel: string;
  action: string;
  input?: string;
  /** Only the fields that were changed, by key. */
  edits?: Edits;
}

export interface SettingsResult {
  level: 'ok' | 'note' | 'warning' | 'fault';
  text: Markdown;
  /** By key. */
  faults?: Record<string, string>;
  /** The edits are in the file. */
  isSaved?: boolean;
}
