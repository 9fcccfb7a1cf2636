// What a settings page is made of. A page is built afresh for each request, so an action that no longer applies is not
// found, and one that is found acts on the present state.
import type { Finding } from '../../checks/finding.ts';
import type { Config } from '../../config/schema.ts';
import type { Path } from '../../config/shape.ts';
import type { ConfigEdit } from '../../config/store.ts';
import type { Language, Text } from '../../i18n/text.ts';
import type { PanelView } from '../settings-api.ts';

/** Some settings of one section of the config. Their kinds, defaults and checks come from the schema. */
export interface Form {
  path: Path;
  /** Paths below the section, joined by dots. */
  keys: readonly string[];
  /** Shown on request. `rest` is every other setting of the section, except those in `omit`. */
  advanced?: readonly string[] | 'rest';
  omit?: readonly string[];
  /** Suggestions, by key. Where a value has a label of its own, they are the only choices. */
  choices?: Record<string, readonly (string | { value: string; label: Text })[]>;
  /** The form makes a new entry under `path`. This is the name that it suggests, and may be empty. */
  newName?: string;
  /** What a new section starts with. */
  initial?: Record<string, string>;
  isRemovable?: boolean;
  /** Gets the config as it would be once saved. `name` is the last part of the section's path. Its text is plain. */
  test?(config: Config, name: string, language: Language): Promise<Finding>;
  testLabel?: Text;
  /** Nothing is saved if the test finds a fault. */
  testsBeforeSaving?: boolean;
  /** For what the schema cannot know. Throws a `Problem`. */
  check?(config: Config): void;
}

export interface ActionContext {
  input: string;
  language: Language;
  /** The form's edits, checked as for saving. `placeholders` stand in for settings that are missing. */
  draft(placeholders?: Record<string, string>): { config: Config; edits: ConfigEdit[] };
  /** Saves edits that are made of `input`, with the same checks as a form's. */
  save(edits: ConfigEdit[]): void;
  /** Runs a slash command as the console's owner, and resolves to its reply. */
  command(name: string, args: string): Promise<Text>;
}

export interface PanelAction {
  /** It names its target, so that it cannot come to mean another. */
  id: string;
  label: Text;
  input?: { label: Text; placeholder?: string; isLong?: boolean };
  /** Asks first, with this name of what it removes. */
  removes?: string;
  isPrimary?: boolean;
  takesEdits?: boolean;
  /** A `Text` is Markdown, and a finding's text is plain. It may throw a `Problem`. */
  run(context: ActionContext): Finding | Text | undefined | Promise<Finding | Text | undefined>;
}

export interface Row {
  id: string;
  title: string;
  detail?: Text;
  actions?: PanelAction[];
}

export interface Status {
  tone: NonNullable<PanelView['status']>['tone'];
  text: Text;
}

export interface Panel {
  id: string;
  title?: Text;
  status?: Status;
  /** Markdown. */
  note?: Text;
  isFolded?: boolean;
  /** What a QR code holds. */
  qr?: string;
  code?: string;
  rows?: Row[];
  form?: Form;
  actions?: PanelAction[];
  isWaiting?: boolean;
}

export interface Group {
  title?: Text;
  /** Markdown. */
  note?: Text;
  isDone?: boolean;
  panels?: Panel[];
  offers?: Panel[];
}

/** A secret, and where it is sent. */
export interface KeyRoute {
  key: string;
  /** The setting in which it can be typed again. */
  path: Path;
  /** Addresses, proxies and programs. */
  to: (string | undefined)[];
  /** What to do instead, if it cannot be typed. */
  advice?: Text;
}

export interface SettingsPage {
  name: string;
  title: Text;
  summary: Text;
  groups(): Group[];
  /** Where this page's feature sends secrets that are kept outside its own section. */
  borrowedKeys?(config: Config): KeyRoute[];
}
