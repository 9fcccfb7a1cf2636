// One setting in a form. It shows the file's value until it is edited, and then keeps what was typed.
import type { VNode } from 'preact';
import { useId } from 'preact/hooks';
import type { Edits, FieldView } from '../../settings-api.ts';
import { t } from '../kit/language.ts';

type Edit = Edits[string];

interface Props {
  field: FieldView;
  edit?: Edit;
  fault?: string;
  /** Without an edit, the field goes back to the file's value. */
  onEdit(edit?: Edit): void;
}

export function Field({ field, edit, fault, onEdit }: Props): VNode {
  const { label, help, kind, fallback, stored, choices = [], isRequired } = field;
  const id = useId();
  const value = edit?.value ?? field.value;
  const set = (next: string): void =>
    onEdit(next === field.value ? undefined : { value: next, stamp: edit?.stamp ?? field.stamp });
  const common = { id, 'aria-describedby': `${id}-help`, 'aria-invalid': !!fault, 'aria-required': isRequired };
  const entry = {
    ...{ ...common, class: 'field', value },
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => set(currentTarget.value),
  };
  const typing = { ...entry, autoCapitalize: 'off', spellcheck: false } as const;
  const isCheckbox = kind === 'flag' && fallback !== undefined && ['', 'true', 'false'].includes(value);
  const isCleared = stored !== undefined && edit?.value === '';

  function control(): VNode {
    if (kind === 'lines') return <textarea {...typing} rows={2} />;
    if (kind === 'secret')
      return (
        <div class="secret">
          <input
            {...typing}
            type="password"
            autoComplete="new-password"
            placeholder={isCleared ? t('Will be removed', '保存后将被删除') : stored}
          />
          {stored && !isRequired && (
            <button
              type="button"
              class="button small"
              onClick={() => onEdit(isCleared ? undefined : { value: '', stamp: field.stamp })}
            >
              {isCleared ? t('Keep', '保留') : t('Clear', '清除')}
            </button>
          )}
        </div>
      );
    if (kind === 'text' || kind === 'number')
      return (
        <>
          <input
            {...typing}
            autoComplete="off"
            inputMode={kind === 'number' ? 'decimal' : 'text'}
            placeholder={fallback}
            list={`${id}-list`}
          />
          <datalist id={`${id}-list`}>
            {choices.map((choice) => (
              <option key={choice.value} value={choice.value} />
            ))}
          </datalist>
        </>
      );
    const usual = choices.find((choice) => choice.value === fallback)?.label;
    const unset = { value: '', label: usual ? t(`Default (${usual})`, `默认（${usual}）`) : t('Default', '默认') };
    // The file may hold a `${…}`, or an address of its own.
    const own =
      field.value && !choices.some((choice) => choice.value === field.value)
        ? [{ value: field.value, label: field.value }]
        : [];
    return (
      <select {...entry}>
        {[unset, ...own, ...choices].map((choice) => (
          <option key={choice.value} value={choice.value}>
            {choice.label}
          </option>
        ))}
      </select>
    );
  }

  const toggle = (isOn: boolean): void => set(String(isOn) === (field.value || fallback) ? field.value : String(isOn));
  return (
    <div class={kind === 'lines' || kind === 'secret' || isCheckbox ? 'setting wide' : 'setting'}>
      {isCheckbox ? (
        <label class="tick">
          <input
            {...common}
            type="checkbox"
            checked={(value || fallback) === 'true'}
            onChange={({ currentTarget }) => toggle(currentTarget.checked)}
          />
          {label}
        </label>
      ) : (
        <>
          <label for={id}>{label}</label>
          {control()}
        </>
      )}
      <div id={`${id}-help`}>
        <p class="meta">{help}</p>
        {fault && <p class="fault">{fault}</p>}
      </div>
      {edit && edit.stamp !== field.stamp && <Conflict {...{ field, edit, onEdit }} />}
    </div>
  );
}

function Conflict({ field: { value, stamp, kind }, edit, onEdit }: Props & { edit: Edit }): VNode {
  return (
    <div class="result warning" role="alert">
      <p>
        {t('This may have been changed elsewhere while you were editing.', '你编辑期间，这一项可能已在别处被修改。')}
      </p>
      {kind !== 'secret' && (
        <p class="verbatim">
          {t('The file now has: ', '文件中现在是：')}
          <code>{value || t('(not set)', '（未设置）')}</code>
        </p>
      )}
      <div class="buttons">
        <button type="button" class="button small" onClick={() => onEdit(undefined)}>
          {t("Use the file's", '使用文件中的')}
        </button>
        <button type="button" class="button small" onClick={() => onEdit({ ...edit, stamp })}>
          {t('Keep mine', '保留我的')}
        </button>
      </div>
    </div>
  );
}
