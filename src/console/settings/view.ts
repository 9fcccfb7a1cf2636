// A settings page as JSON, in one language.
import { encode } from 'uqr';
import type { Language } from '../../i18n/text.ts';
import type { ActionView, GroupView, PanelView } from '../settings-api.ts';
import type { Group, Panel, PanelAction } from './contract.ts';
import type { Editor } from './editor.ts';
import { SectionForm } from './form.ts';

export function panelsOf({ panels = [], offers = [] }: Group): Panel[] {
  return [...panels, ...offers];
}

export function actionsOf(
  { title, actions = [] }: Panel,
  form: SectionForm | undefined,
  language: Language,
): PanelAction[] {
  const own = form?.actions(title?.[language] ?? '') ?? [];
  const hasPrimary = actions.some(({ isPrimary }) => isPrimary);
  return [...actions, ...own.map((action) => (hasPrimary ? { ...action, isPrimary: false } : action))];
}

export function groupView(group: Group, editor: Editor, language: Language): GroupView {
  const actionView = ({ run: _, label, input, ...rest }: PanelAction): ActionView => ({
    ...rest,
    label: label[language],
    input: input && { ...input, label: input.label[language] },
  });
  const panelView = (panel: Panel): PanelView => {
    const { id, title, status, note, isFolded, qr, code, rows = [] } = panel;
    const form = panel.form && new SectionForm(panel.form, editor);
    return {
      ...{ id, isFolded, code, title: title?.[language], note: note?.[language] },
      status: status && { tone: status.tone, text: status.text[language] },
      qr: qr ? encode(qr, { border: 4 }).data.map((row) => row.map(Number).join('')) : undefined,
      rows: rows.map(({ detail, actions = [], ...row }) => ({
        ...row,
        detail: detail?.[language],
        actions: actions.map(actionView),
      })),
      fields: form?.fields(language) ?? [],
      actions: actionsOf(panel, form, language).map(actionView),
    };
  };
  const { title, note, isDone, panels = [], offers = [] } = group;
  return {
    title: title?.[language],
    note: note?.[language],
    isDone,
    panels: panels.map(panelView),
    offers: offers.map(panelView),
  };
}
