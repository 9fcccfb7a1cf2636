// One box of a settings page: a note, rows, a form, buttons, and the result of the latest one.
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useId, useRef, useState } from 'preact/hooks';
import type { ActionView, FieldView, PanelView, SettingsResult } from '../../settings-api.ts';
import { ActionButton, useAction } from '../kit/action.tsx';
import { Code } from '../kit/code.tsx';
import { Badge } from '../kit/components.tsx';
import { Icon } from '../kit/icon.tsx';
import { t } from '../kit/language.ts';
import { Markdown } from '../kit/markdown.tsx';
import { Field } from './field.tsx';
import { type Outcome, send, useTyped } from './send.ts';

interface Props {
  page: string;
  panel: PanelView;
  result?: SettingsResult;
  startsOpen: boolean;
  onOutcome(outcome?: Outcome): void;
}

export function Panel({ page, panel, result, startsOpen, onOutcome }: Props): VNode {
  const { id, title, status, note, qr, code, rows, fields, actions } = panel;
  const typed = useTyped(page, id);
  const { edits, inputs } = typed.value;
  const { isRunning, run } = useAction();
  const prefix = useId();
  const box = useRef<HTMLDivElement>(null);
  const hasEdits = Object.keys(edits).length > 0;
  const [isOpen, setOpen] = useState(startsOpen || hasEdits || !panel.isFolded);
  useEffect(() => {
    const invalid = box.current?.querySelector<HTMLElement>('[aria-invalid=true]');
    const more = invalid?.closest('details');
    if (more) more.open = true;
    invalid?.focus();
  }, [result]);
  // An edit is over once the file holds the same, as after a sign-in that saved it.
  useEffect(() => {
    const left = Object.entries(edits).filter(
      ([key, { value }]) => !fields.some((each) => each.key === key && each.kind !== 'secret' && each.value === value),
    );
    if (left.length < Object.keys(edits).length) typed.value = { ...typed.value, edits: Object.fromEntries(left) };
  }, [fields]);

  const act = (action: ActionView): Promise<boolean> =>
    run(async () => {
      onOutcome(undefined);
      onOutcome({ panel: id, result: await send(page, id, action, typed) });
    });
  const button = (action: ActionView): VNode => (
    <ActionButton
      key={action.id}
      class={`button small ${action.removes === undefined ? (action.isPrimary ? 'success' : '') : 'danger'}`}
      ask={action.removes === undefined ? undefined : { verb: action.label, name: action.removes }}
      disabled={isRunning}
      act={() => act(action)}
    >
      {action.label}
    </ActionButton>
  );
  const field = (view: FieldView): VNode => (
    <Field
      key={view.key}
      field={view}
      edit={edits[view.key]}
      fault={result?.faults?.[view.key]}
      onEdit={(edit) => {
        const { [view.key]: _, ...others } = typed.value.edits;
        typed.value = { ...typed.value, edits: edit ? { ...others, [view.key]: edit } : others };
      }}
    />
  );
  const withInput = (action: ActionView): VNode => {
    const boxId = `${prefix}-${action.id}`;
    const Box = action.input?.isLong ? 'textarea' : 'input';
    return (
      <Form
        key={action.id}
        class={action.input?.isLong ? 'with-input long' : 'with-input'}
        onSubmit={() => act(action)}
      >
        <label for={boxId}>
          {action.input?.label}
          <Box
            id={boxId}
            class="field"
            placeholder={action.input?.placeholder}
            autoComplete="off"
            autoCapitalize="off"
            spellcheck={false}
            value={inputs[action.id] ?? ''}
            onInput={({ currentTarget }: { currentTarget: { value: string } }) => {
              typed.value = { ...typed.value, inputs: { ...typed.value.inputs, [action.id]: currentTarget.value } };
            }}
          />
        </label>
        {button(action)}
      </Form>
    );
  };

  const save = actions.find((action) => action.id === 'save');
  const buttons = actions.filter(({ input }) => !input);
  const [usual, advanced] = [
    fields.filter(({ isAdvanced }) => !isAdvanced),
    fields.filter(({ isAdvanced }) => isAdvanced),
  ];
  const head = (
    <>
      <span class="grows">{title}</span>
      {hasEdits && <Badge tone="warn">{t('Not saved', '未保存')}</Badge>}
      {status && <Badge tone={status.tone}>{status.text}</Badge>}
    </>
  );
  return (
    <section class="panel" aria-label={title} aria-busy={isRunning}>
      {title && (
        <h3>
          {panel.isFolded ? (
            <button type="button" class="panel-head" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
              <Icon name="right" />
              {head}
            </button>
          ) : (
            <span class="panel-head">{head}</span>
          )}
        </h3>
      )}
      {(isOpen || !panel.isFolded) && (
        <div class="panel-body" ref={box}>
          {rows.length > 0 && (
            <ul class="panel-rows">
              {rows.map((row) => (
                <li key={row.id}>
                  <span>
                    {row.title}
                    {row.detail && <span class="meta">{row.detail}</span>}
                  </span>
                  {row.actions.map(button)}
                </li>
              ))}
            </ul>
          )}
          {note && (
            <div class="hint">
              <Markdown text={note} />
            </div>
          )}
          {qr && <QrCode rows={qr} />}
          {code && <Code text={code} />}
          {actions.filter(({ input }) => input).map(withInput)}
          {save && (
            <Form class="fields" onSubmit={() => act(save)}>
              {usual.map(field)}
              {advanced.length > 0 && (
                <details>
                  <summary>{t('More settings', '更多设置')}</summary>
                  <div class="fields">{advanced.map(field)}</div>
                </details>
              )}
            </Form>
          )}
          {buttons.length > 0 && (
            <div class="buttons">
              {buttons.map(button)}
              {hasEdits && (
                <button
                  type="button"
                  class="button small plain"
                  onClick={() => {
                    typed.value = { ...typed.value, edits: {} };
                    onOutcome(undefined);
                  }}
                >
                  {t('Discard changes', '放弃修改')}
                </button>
              )}
            </div>
          )}
          <div role="status">
            {isRunning && <p class="result">{t('Working…', '请稍候……')}</p>}
            {result && !isRunning && <Result result={result} />}
          </div>
        </div>
      )}
    </section>
  );
}

/** Enter in any of its boxes submits it. */
function Form(props: { class: string; onSubmit(): unknown; children: ComponentChildren }): VNode {
  const submit = (event: Event): void => {
    event.preventDefault();
    props.onSubmit();
  };
  return (
    <form class={props.class} onSubmit={submit}>
      {props.children}
      <button type="submit" hidden />
    </form>
  );
}

export function Result({ result: { level, text } }: { result: SettingsResult }): VNode | null {
  if (!text) return null;
  return (
    <div class={`result ${level}`}>
      <Markdown text={text} />
    </div>
  );
}

function QrCode({ rows }: { rows: string[] }): VNode {
  const squares = rows.flatMap((row, y) => [...row].map((module, x) => (module === '1' ? `M${x} ${y}h1v1h-1z` : '')));
  return (
    <svg class="qr" viewBox={`0 0 ${rows.length} ${rows.length}`} role="img" aria-label={t('QR code', '二维码')}>
      <path d={squares.join('')} />
    </svg>
  );
}
