// One form over one section of the config: its fields, and its Save, Test and Remove.
import { isDeepStrictEqual } from 'node:util';
import type { Finding as Result } from '../../checks/finding.ts';
import { type Finding, nameOf } from '../../config/faults.ts';
import { isSection, trimmed } from '../../config/fields.ts';
import type { InvalidSettings } from '../../config/load.ts';
import { wordingAt } from '../../config/schema/wording.ts';
import type { Config } from '../../config/schema.ts';
import { keysAt, type Path, shapeAt, valueAt } from '../../config/shape.ts';
import type { ConfigEdit } from '../../config/store.ts';
import { Problem, textOf } from '../../i18n/problem.ts';
import { joined, type Language, type Text, t } from '../../i18n/text.ts';
import type { Edits, FieldView } from '../settings-api.ts';
import type { Form, PanelAction } from './contract.ts';
import { type Editor, refusal } from './editor.ts';
import { advancedKeys, Field, stampOf } from './fields.ts';
import { secretsTyped } from './key-guard.ts';

/** The key of the field that names a new entry. */
const NAME = '#name';
const PLAIN_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,39}$/u;

const SAVED = t('Saved. It applies now.', '已保存，立即生效。');
const CHANGED_MEANWHILE = t('This was changed elsewhere while you were editing.', '你编辑期间，这一项已在别处被修改。');
const BAD_NAME = t(
  'Give a name of up to 40 letters, digits, dots and dashes.',
  '请填写名称：最多 40 个字符，可用文字、数字、点和连字符。',
);
const NAME_TAKEN = t('That name is in use. Pick another.', '这个名称已被使用，请换一个。');
export const OUT_OF_DATE = t(
  'That was changed or removed meanwhile, so nothing was done. Look at it again.',
  '这项内容刚刚已被修改或删除，因此没有执行。请重新查看。',
);

interface Draft {
  config: Config;
  edits: ConfigEdit[];
  typed: string[];
}

export class SectionForm {
  /** Set once the edits are in the file. */
  isSaved = false;
  readonly #section: Path;

  constructor(
    private readonly form: Form,
    private readonly editor: Editor,
    private readonly edits: Edits = {},
  ) {
    const { path, newName } = form;
    this.#section = newName === undefined ? path : [...path, trimmed(edits[NAME]?.value ?? newName)];
  }

  fields(language: Language): FieldView[] {
    const { keys, newName } = this.form;
    const fields = this.#fields.map((field) => field.view(this.form, language, !keys.includes(field.key)));
    if (newName === undefined) return fields;
    const [label, help] = [
      t('Name', '名称'),
      t('What you will call it here and in chats.', '在这里和聊天中用来称呼它。'),
    ];
    const name = { key: NAME, label: label[language], help: help[language], value: newName, stamp: '' };
    return [{ ...name, kind: 'text', isRequired: true, isAdvanced: false }, ...fields];
  }

  actions(title: string): PanelAction[] {
    const { test, testLabel = t('Test', '测试'), isRemovable, testsBeforeSaving } = this.form;
    const label = testsBeforeSaving ? t('Test and save', '测试并保存') : t('Save', '保存');
    const written = valueAt(this.editor.loaded.written, this.#section);
    const actions: (PanelAction | false | undefined)[] = [
      { id: 'save', label, isPrimary: true, takesEdits: true, run: ({ language }) => this.#save(language) },
      test &&
        !testsBeforeSaving && {
          id: 'test',
          label: testLabel,
          takesEdits: true,
          run: ({ language }) => this.#test(language),
        },
      // With the stamp in its id, it cannot remove a change that the person has not seen.
      isRemovable && {
        id: `remove ${stampOf(written)}`,
        label: t('Remove', '移除'),
        removes: title,
        run: () => this.#remove(),
      },
    ];
    return actions.filter((action) => !!action);
  }

  /** Throws a `Problem`. The edits that it returns leave out the placeholders. */
  draft(placeholders: Record<string, string> = {}): Draft {
    const { form, editor } = this;
    const fields = this.#fields;
    if (Object.keys(this.edits).some((key) => key !== NAME && !fields.some((field) => field.key === key)))
      throw new Problem(OUT_OF_DATE);
    const isNew = !isSection(valueAt(editor.loaded.written, this.#section));
    if (form.newName !== undefined) this.#checkName(isNew);

    const edits: ConfigEdit[] = isNew ? [{ path: this.#section, value: form.initial ?? {} }] : [];
    const typed = Object.values(placeholders);
    const faults: Finding[] = [];
    for (const field of fields) {
      const edit = this.edits[field.key];
      if (!edit) continue;
      try {
        if (edit.stamp !== field.stamp) throw new Problem(CHANGED_MEANWHILE);
        const made = field.edit(edit.value);
        edits.push(...made.edits);
        typed.push(...secretsTyped(made.typed, field.path));
      } catch (error) {
        faults.push({ path: field.path, text: textOf(error) });
      }
    }
    if (faults.length > 0) throw refusal(faults);
    edits.push(...this.#emptiedSections(edits));
    const standIns = Object.entries(placeholders).map(([key, value]) => ({ path: [...this.#section, key], value }));
    const config = editor.draft([...edits, ...standIns], typed);
    form.check?.(config);
    return { config, edits, typed };
  }

  /** Sorts the findings into those of a field, which then go by its label, and the rest. */
  explain({ findings }: InvalidSettings, language: Language): { faults: Record<string, string>; rest: Text } {
    const faults: Record<string, string> = {};
    const others: Finding[] = [];
    const fields = [...this.#fields, { key: NAME, path: [...this.#section, NAME] }];
    for (const finding of findings) {
      const { path, text } = finding;
      const field = fields.find((each) => each.path.every((key, at) => key === path[at]));
      if (field)
        faults[field.key] ??= text[language].replace(nameOf(path), () => wordingAt(field.path).label[language]);
      else others.push(finding);
    }
    const marked = Object.keys(faults).length > 0 && t('Check the marked fields.', '请检查标出的项。');
    return { faults, rest: joined([marked, others.length > 0 && refusal(others).text]) };
  }

  get #fields(): Field[] {
    const { form, editor } = this;
    // A new entry starts empty, even while its name is one that is taken.
    const loaded = form.newName === undefined ? editor.loaded : { ...editor.loaded, written: {} };
    const keys = [...form.keys, ...advancedKeys(form, this.#section)];
    return keys.map((key) => new Field(this.#section, key, loaded, editor.mask));
  }

  /** A section inside the form's that cannot be empty, such as a price, goes when its last setting does. */
  #emptiedSections(edits: ConfigEdit[]): ConfigEdit[] {
    const { written } = this.editor.loaded;
    const isSet = (path: Path): boolean =>
      (edits.findLast((edit) => isDeepStrictEqual(edit.path, path)) ?? { value: valueAt(written, path) }).value !==
      undefined;
    return edits
      .map(({ path }) => ({ path: path.slice(0, -1), value: undefined }))
      .filter(({ path }) => {
        const settings = keysAt(path).map((key) => [...path, key]);
        return (
          path.length > this.#section.length &&
          settings.some((each) => shapeAt(each)?.isRequired) &&
          !settings.some(isSet)
        );
      });
  }

  #checkName(isFree: boolean): void {
    const text = PLAIN_NAME.test(String(this.#section.at(-1))) ? !isFree && NAME_TAKEN : BAD_NAME;
    if (text) throw refusal([{ path: [...this.#section, NAME], text }]);
  }

  async #test(language: Language): Promise<Result | undefined> {
    return this.form.test?.(this.draft().config, String(this.#section.at(-1)), language);
  }

  async #save(language: Language): Promise<Result> {
    const tested = this.form.testsBeforeSaving ? await this.#test(language) : undefined;
    if (tested?.level === 'fault')
      return { ...tested, text: joined([tested.text, t('Nothing was saved.', '未保存。')]) };
    // The file may have changed during the test.
    this.editor.refresh();
    const { edits, typed } = this.draft();
    this.editor.save(edits, typed);
    this.isSaved = true;
    return { level: tested?.level ?? 'ok', text: joined([tested?.text, SAVED]) };
  }

  #remove(): Result {
    this.editor.save([{ path: this.#section, value: undefined }], []);
    this.isSaved = true;
    const implied = this.editor.loaded.references.filter(({ path }) =>
      this.#section.every((key, at) => key === path[at]),
    );
    if (implied.length === 0) return { level: 'ok', text: t('Removed.', '已移除。') };
    const names = implied.map(({ written }) => written.slice(2, -1)).join(', ');
    return {
      level: 'warning',
      text: t(
        `It stays on because of ${names}. Remove that from .env or from the environment.`,
        `由于设置了 ${names}，它仍然启用。请从 .env 或环境变量中删除。`,
      ),
    };
  }
}
