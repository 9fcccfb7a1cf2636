// A server's form as a row of cards, one question on each. Nothing is sent that the person has not seen.
import type { ElicitRequestFormParams, ElicitResult } from '@modelcontextprotocol/sdk/types.js';
import { normalised } from '../../../approval/answers.ts';
import type { CardContent, Decision } from '../../../approval/card.ts';
import { numbered } from '../../../approval/card-view.ts';
import { clipped } from '../../../i18n/format.ts';
import { plain } from '../../../i18n/markdown.ts';
import type { Mask } from '../../../i18n/mask.ts';
import { type Language, type Text, t, verbatim } from '../../../i18n/text.ts';
import { type Field, fieldOf, hintFor, labelOf, labelsOf, readAnswer, type Value } from './field.ts';

/** A longer form asks only for what it must have, and then shows all its fields for review. */
const MAX_SHORT_FORM = 3;
/** With more options than fit as buttons, they are listed, and picked by number. */
const MAX_BUTTONS = 8;
const MAX_LISTED = 60;
export const MAX_FIELDS = 50;

const SEND = t('Send', '提交');
const SEND_WORDS = ['send', 'submit', 'yes', 'ok', '提交', '发送', '确认', '好', '好的'];
const UNFIT = t('⚠️ That answer does not fit. Try again.', '⚠️ 这个回答不符合要求，请重新回答。');
const SKIP_DECLINES = t('Skip declines the whole request.', '跳过即拒绝整个请求。');

export type Question = Pick<CardContent, 'form' | 'place'> & { lines: (Text | false | undefined)[] };

export interface Dialogue {
  ask(question: Question): Promise<Decision>;
  /** An answer can change it. */
  language(): Language;
  mask: Mask;
}

/** What a decision other than a yes means to the server. */
export function refusalOf({ kind }: Decision): ElicitResult {
  return { action: kind === 'deny' ? 'decline' : 'cancel' };
}

export class Form {
  readonly #fields: Field[];
  readonly #values = new Map<string, Value>();

  constructor(
    { properties, required = [] }: ElicitRequestFormParams['requestedSchema'],
    private readonly dialogue: Dialogue,
  ) {
    this.#fields = Object.entries(properties).map(([key, schema]) => fieldOf(key, schema, required.includes(key)));
    for (const { key, schema } of this.#fields) if (schema.default !== undefined) this.#values.set(key, schema.default);
  }

  async fill(): Promise<ElicitResult> {
    const fields = this.#fields;
    if (fields.length === 0) return this.#confirm();
    const isShort = fields.length <= MAX_SHORT_FORM;
    const asked = isShort ? fields : fields.filter((field) => this.#isMissing(field));
    let hasAnswer = false;
    for (const [at, field] of asked.entries()) {
      const declines = fields.length === 1 || this.#isMissing(field);
      const decision = await this.#askFor(field, declines, { index: at + 1, of: asked.length });
      if (decision.kind !== 'answer' && (decision.kind !== 'deny' || declines)) return refusalOf(decision);
      hasAnswer ||= decision.kind === 'answer';
    }
    // Someone who skipped every question has not agreed to the defaults.
    return isShort && hasAnswer ? this.#accepted() : this.#review();
  }

  async #confirm(): Promise<ElicitResult> {
    const form = { kind: 'confirm', yes: t('Accept', '同意'), no: t('Decline', '拒绝') } as const;
    const decision = await this.dialogue.ask({ lines: [], form });
    return decision.kind === 'approve' ? this.#accepted() : refusalOf(decision);
  }

  /** Asks until the answer fits, and keeps it. */
  async #askFor(field: Field, declines: boolean, place?: Question['place']): Promise<Decision> {
    const { key, title, schema } = field;
    const labels = labelsOf(field, this.dialogue.language());
    const hasButtons = labels.length <= MAX_BUTTONS && labels.every((label) => label.length <= 100);
    const kept = this.#shownValue(field);
    const lines = [
      verbatim(`**${this.#shown(title, 100)}**`),
      !!schema.description && verbatim(this.#shown(schema.description, 400)),
      hintFor(field),
      !hasButtons && numbered(labels.slice(0, MAX_LISTED).map((label) => clipped(this.dialogue.mask(label), 100))),
      labels.length > MAX_LISTED &&
        t(`… ${labels.length} in all. You can type a name.`, `……共 ${labels.length} 项，可直接输入名称。`),
      declines
        ? SKIP_DECLINES
        : kept
          ? t(`Skip keeps: ${kept}`, `跳过则使用：${kept}`)
          : t('Skip leaves it empty.', '跳过则留空。'),
    ];
    const form: Question['form'] = { kind: 'question', choices: hasButtons ? labels : [] };
    for (let isRetry = false; ; isRetry = true) {
      const decision = await this.dialogue.ask({ lines: [isRetry && UNFIT, ...lines], form, place });
      if (decision.kind !== 'answer') return decision;
      const value = readAnswer(field, decision.text);
      if (value === undefined) continue;
      this.#values.set(key, value);
      return decision;
    }
  }

  /** Send is the only choice, and so has the number 1. The fields are numbered from 2. */
  async #review(): Promise<ElicitResult> {
    const { ask, language } = this.dialogue;
    for (let isRetry = false; ; ) {
      const rows = this.#fields.map((field, at) =>
        verbatim(`\\#${at + 2} ${this.#shown(field.title, 60)}: ${this.#shownValue(field) ?? '—'}`),
      );
      const how = t('To fill in or change a field, reply with its number.', '要填写或修改某一项，请回复它的序号。');
      const lines = [isRetry && UNFIT, ...rows, how, SKIP_DECLINES];
      const decision = await ask({ lines, form: { kind: 'question', choices: [SEND[language()]] } });
      if (decision.kind !== 'answer') return refusalOf(decision);
      const word = normalised(decision.text).replace(/^#/, '');
      if (SEND_WORDS.includes(word)) return this.#accepted();
      const field = this.#fields.find(({ title }, at) => word === String(at + 2) || word === normalised(title));
      isRetry = !field;
      const changed = field && (await this.#askFor(field, false));
      if (changed && changed.kind !== 'answer' && changed.kind !== 'deny') return refusalOf(changed);
    }
  }

  #isMissing({ key, required }: Field): boolean {
    return required && !this.#values.has(key);
  }

  #accepted(): ElicitResult {
    return { action: 'accept', content: Object.fromEntries(this.#values) };
  }

  #shownValue(field: Field): string | undefined {
    const value = this.#values.get(field.key);
    return value === undefined ? undefined : this.#shown(labelOf(field, value, this.dialogue.language()), 200);
  }

  #shown(text: string, length: number): string {
    return plain(clipped(this.dialogue.mask(text), length));
  }
}
