// Between a setting and its field in a form: what is shown of it, and the edits that typing in it makes.
import { createHmac, randomBytes } from 'node:crypto';
import { isSection, trimmed } from '../../config/fields.ts';
import type { Loaded } from '../../config/load.ts';
import { choiceName, wordingAt } from '../../config/schema/wording.ts';
import { keysAt, type Path, type Shape, secrecyAt, shapeAt, valueAt } from '../../config/shape.ts';
import type { ConfigEdit } from '../../config/store.ts';
import { MASK, type Mask } from '../../i18n/mask.ts';
import { Problem } from '../../i18n/problem.ts';
import { type Language, t } from '../../i18n/text.ts';
import type { Choice } from '../api.ts';
import type { FieldView } from '../settings-api.ts';
import type { Form } from './contract.ts';
import { hidden, isReference } from './hiding.ts';

const STAMP_KEY = randomBytes(32);

const SAVED = t('Saved. Type to replace it.', '已保存，输入新值即可替换');
const PARTLY_HIDDEN = t(
  `${MASK} stands for a hidden secret. To change what it is part of, type that whole, with the secret.`,
  `${MASK} 代表被隐藏的密钥。如需修改，请连同密钥一起完整输入。`,
);
const NOT_A_PAIR = t('Write each line as NAME=value.', '每行请写成 名称=值。');
const SAME_NAME = t('Two lines have the same name. Keep one.', '有两行的名称相同，请只保留一行。');

/** Keyed, so that a secret cannot be guessed from it. */
export function stampOf(value: unknown): string {
  return createHmac('sha256', STAMP_KEY)
    .update(JSON.stringify([value]))
    .digest('base64url')
    .slice(0, 16);
}

/** The keys of every setting in a section, and in the sections inside it. */
function settingsIn(section: Path): string[] {
  return keysAt(section).flatMap((key) => {
    const type = shapeAt([...section, key])?.type;
    if (type === 'object') return settingsIn([...section, key]).map((below) => `${key}.${below}`);
    return type === 'unknown' ? [] : [key];
  });
}

export function advancedKeys({ keys, advanced = [], omit = [] }: Form, section: Path): readonly string[] {
  return advanced === 'rest' ? settingsIn(section).filter((key) => ![...keys, ...omit].includes(key)) : advanced;
}

/** One entry of a list or a record: the line that stands for it, and what the file holds. */
interface Entry {
  line: string;
  name: string | number;
  written: unknown;
}

export class Field {
  readonly path: Path;
  readonly #shape: Shape;
  readonly #written: unknown;

  constructor(
    section: Path,
    readonly key: string,
    private readonly loaded: Loaded,
    private readonly mask: Mask,
  ) {
    this.path = [...section, ...key.split('.')];
    const shape = shapeAt(this.path);
    if (!shape) throw new Error(`${this.path.join('.')} is not a setting`);
    this.#shape = shape;
    this.#written = valueAt(loaded.written, this.path);
  }

  /** One that hides nothing stays the same after a restart. */
  get stamp(): string {
    const isPlain = typeof this.#written !== 'object' && String(this.#written ?? '') === this.#value;
    return isPlain ? `=${this.#value}` : stampOf(this.#written);
  }

  view(form: Form, language: Language, isAdvanced: boolean): FieldView {
    const { isRequired, fallback = form.initial?.[this.key], choices: names } = this.#shape;
    const { label, help } = wordingAt(this.path);
    const given = form.choices?.[this.key];
    const listed = given ?? names ?? (this.#kind === 'flag' ? ['true', 'false'] : undefined);
    const choices = listed?.map(
      (each): Choice =>
        typeof each === 'string'
          ? { value: each, label: given ? each : choiceName(this.path, each)[language] }
          : { value: each.value, label: each.label[language] },
    );
    const written = String(this.#written);
    const isSet = this.#kind === 'secret' && this.#written !== undefined;
    return {
      ...{ key: this.key, label: label[language], help: help[language], value: this.#value, stamp: this.stamp },
      ...{ choices, isRequired, isAdvanced },
      kind: given?.some((each) => typeof each !== 'string') ? 'choice' : this.#kind,
      stored: isSet ? (isReference(written) ? written : SAVED[language]) : undefined,
      fallback: fallback === undefined || typeof fallback === 'object' ? undefined : String(fallback),
    };
  }

  /** `typed` is the new value without what was restored from the file. Throws a `Problem`. */
  edit(text: string): { edits: ConfigEdit[]; typed: unknown } {
    if (this.#kind === 'lines')
      return this.#editLines(
        text
          .split(/\r\n?|\n/)
          .map(trimmed)
          .filter(Boolean),
      );
    const typed = trimmed(text);
    if (typed && typed === this.#value) return { edits: [], typed: undefined };
    if (typed.includes(MASK)) throw new Problem(PARTLY_HIDDEN);
    return { edits: [{ path: this.path, value: typed ? this.#parsed(typed) : undefined }], typed };
  }

  get #kind(): FieldView['kind'] {
    const secrecy = secrecyAt(this.path);
    if (secrecy && secrecy !== 'address') return 'secret';
    const kinds = { boolean: 'flag', enum: 'choice', number: 'number', array: 'lines', record: 'lines' } as const;
    return new Map(Object.entries(kinds)).get(this.#shape.type) ?? 'text';
  }

  get #value(): string {
    const [kind, written] = [this.#kind, this.#written];
    if (written === undefined || kind === 'secret') return '';
    if (kind === 'lines') return this.#entries.map(({ line }) => line).join('\n');
    // The file may spell a choice in its own way, such as "yes" for true.
    const isSpelt = (kind === 'flag' || kind === 'choice') && !isReference(String(written));
    return this.#shown(isSpelt ? valueAt(this.loaded.config, this.path) : written, this.path);
  }

  get #entries(): Entry[] {
    const written = this.#written ?? [];
    if (this.#shape.type === 'record')
      return Object.entries(written).map(([name, value]) => ({
        ...{ name, written: value },
        line: `${name}=${this.#shown(value, [...this.path, name])}`,
      }));
    const list: unknown[] = [written].flat();
    return list.map((value, at) => ({
      ...{ name: at, written: value },
      // An entry that is a section, such as a model with its price, is shown by its id and kept whole.
      line: this.#shown(isSection(value) ? value.id : value, [...this.path, at], list[at - 1]?.toString()),
    }));
  }

  #shown(value: unknown, path: Path, previous?: string): string {
    return trimmed(this.mask(hidden(String(value), path, previous)).replace(/[\r\n]+/g, ' '));
  }

  /** What is not a number or a flag stays a text, for the schema to explain. */
  #parsed(typed: string): unknown {
    const narrow = typed.normalize('NFKC');
    if (this.#kind === 'number' && /^-?\d*\.?\d+$/.test(narrow)) return Number(narrow);
    return this.#kind === 'flag' && /^(true|false)$/.test(typed) ? typed === 'true' : typed;
  }

  /** A line that was left as it was shown keeps what the file holds for it. */
  #editLines(lines: string[]): { edits: ConfigEdit[]; typed: unknown } {
    const { path } = this;
    const isRecord = this.#shape.type === 'record';
    const gone = this.#entries;
    const shown = gone.map(({ line }) => line);
    const entries = lines.map((line, at): Entry & { typed: string } => {
      const index = gone.findIndex((entry) => entry.line === line);
      const [kept] = index < 0 ? [] : gone.splice(index, 1);
      // A hidden argument may be known as a secret only by the option before it.
      const isMoved = typeof kept?.name === 'number' && line === MASK && lines[at - 1] !== shown[kept.name - 1];
      if (kept && !isMoved) return { ...kept, typed: isRecord ? '' : line };
      if (line.includes(MASK)) throw new Problem(PARTLY_HIDDEN);
      if (!isRecord) return { line, name: at, written: line, typed: line };
      const [, name, value] = /^([^=:]+?)\s*[=:]\s*(.+)$/.exec(line) ?? [];
      if (!name || !value) throw new Problem(NOT_A_PAIR);
      return { line, name, written: value, typed: value };
    });
    if (isRecord) {
      if (new Set(entries.map(({ name }) => name)).size < entries.length) throw new Problem(SAME_NAME);
      const recordOf = (part: 'written' | 'typed'): object =>
        Object.fromEntries(entries.map((entry) => [entry.name, entry[part]]));
      return { edits: [{ path, value: recordOf('written') }], typed: recordOf('typed') };
    }
    // Where a list has no default, an empty one means something else than none.
    if (lines.length === 0 && !this.#shape.fallback) return { edits: [{ path, value: undefined }], typed: undefined };
    return {
      edits: [{ path, value: entries.map(({ written }) => written) }],
      typed: entries.map(({ typed }) => typed),
    };
  }
}
