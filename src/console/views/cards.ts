// Cards in the tray while they wait, and in the conversation and the audit afterwards.
import type { Card, Decision } from '../../approval/card.ts';
import { buttonsOf, decisionLines, numbered, outcomeOf, projectTag, reasonLines } from '../../approval/card-view.ts';
import { revealed } from '../../i18n/markdown.ts';
import { joined, type Language } from '../../i18n/text.ts';
import type { AuditPage, Item, TrayCard } from '../api.ts';
import { actionsOf } from '../outbox-messages.ts';
import type { ConsoleParts } from '../parts.ts';
import type { Query } from '../routes.ts';
import { stateOf } from './calls.ts';

const PAGE_SIZE = 50;
/** A button shows this much of a choice. */
const MAX_BUTTON_CHOICE_LENGTH = 40;

// biome-ignore format: a table
const DECISIONS: Record<Decision['kind'], AuditPage['entries'][number]['decision']> = {
  approve: 'approved', always: 'approved', allow: 'approved', trust: 'approved', deny: 'denied',
  edit: 'edited', answer: 'answered', expired: 'expired', void: 'void',
};

type Dependencies = Pick<ConsoleParts, 'cards' | 'sessions' | 'calls'>;

function blockOf({ content: { form, block } }: Card): TrayCard['block'] {
  if (form.kind === 'plan') return { language: 'markdown', text: form.editable };
  const whole = form.kind === 'confirm' && form.view !== undefined ? { language: '', text: form.view } : block;
  // The page renders `markdown`, and only a plan is prose: anything else is approved as it is written.
  return whole && { language: whole.language === 'markdown' ? '' : whole.language, text: revealed(whole.text) };
}

function commonFields(
  { sessions }: Dependencies,
  card: Card,
  language: Language,
): Pick<TrayCard, 'code' | 'session' | 'title' | 'subject' | 'block'> {
  const { code, title = '' } = sessions.byId(card.sessionId);
  const { content } = card;
  return {
    code: card.code,
    session: { code, title },
    title: content.title[language],
    subject: revealed(content.subject),
    block: blockOf(card),
  };
}

/** The card that a person edited into this one. */
function editedInto({ calls, cards }: Dependencies, { about }: Card): Card | undefined {
  const id = about.kind === 'call' ? calls.editedCard(about.id) : undefined;
  return id ? cards.find(id) : undefined;
}

/** An edited card's successor keeps its place. */
function placeOf(deps: Dependencies, card: Card): number {
  const earlier = editedInto(deps, card);
  return earlier ? placeOf(deps, earlier) : card.id;
}

/** A settled question or plan, and what the person wrote to it. Nothing for any other card. */
export function askedItems(card: Card | undefined, at: number, language: Language): Item[] {
  if (card?.state !== 'closed') return [];
  const { content, decision, code, closedAt = at } = card;
  const { form, lines = [] } = content;
  if (form.kind !== 'plan' && form.kind !== 'question') return [];
  const text = form.kind === 'plan' ? form.editable : joined([...lines, numbered(form.choices)])[language];
  const [title, outcome] = [content.title[language], outcomeOf(card).word[language]];
  const asked: Item = { kind: 'asked', id: `asked-${code}`, at, title, text, outcome };
  const said = decision?.kind === 'answer' ? decision.text : decision?.kind === 'deny' && decision.reason;
  if (!said || !decision || !('by' in decision)) return [asked];
  return [asked, { kind: 'said', id: `answer-${code}`, at: closedAt, text: said, who: decision.by.name, files: [] }];
}

export function tray(deps: Dependencies, language: Language): TrayCard[] {
  const waiting = deps.cards.waiting().sort((a, b) => placeOf(deps, a) - placeOf(deps, b));
  return waiting.map((card) => {
    const { content, code, state, expiresAt } = card;
    const { form, lines = [] } = content;
    const isCut = form.kind === 'question' && form.choices.some((choice) => choice.length > MAX_BUTTON_CHOICE_LENGTH);
    const actions = state === 'open' ? actionsOf(buttonsOf(content, code), language) : [];
    return {
      ...commonFields(deps, card, language),
      kind: form.kind,
      lines: [
        ...[projectTag(content) || []].flat(),
        ...lines,
        ...(isCut ? [numbered(form.choices)] : []),
        ...reasonLines(content),
      ].map((line) => line[language]),
      editable: state === 'open' && 'editable' in form ? form.editable : undefined,
      actions: actions.filter(({ command }) => command !== `/edit ${code}` && command !== `/view ${code}`),
      expiresAt,
      replaces: editedInto(deps, card)?.code,
    };
  });
}

export function auditPage(deps: Dependencies, { language, q, before }: Query): AuditPage {
  const found = deps.cards.closed(q, PAGE_SIZE + 1, Number(before) || undefined);
  const entries = found.slice(0, PAGE_SIZE).map((card) => {
    const { decision, about, closedAt = 0 } = card;
    const by = decision && 'by' in decision ? decision.by : undefined;
    const kind = DECISIONS[decision?.kind ?? 'void'];
    const call = about.kind === 'call' && ['approved', 'edited'].includes(kind) ? deps.calls.find(about.id) : undefined;
    return {
      ...commonFields(deps, card, language),
      at: closedAt,
      decision: kind,
      detail: joined([outcomeOf(card).word, ...decisionLines(card)], ' · ')[language],
      by: by && { name: by.name, channel: by.id.split(':')[0] ?? '' },
      reason: card.content.form.kind === 'approval' ? card.content.reason?.[language] : undefined,
      edited: decision?.kind === 'edit' ? revealed(decision.text) : undefined,
      result: call && stateOf(deps.calls.afterEdits(call)),
    };
  });
  return { entries, earlier: found.length > PAGE_SIZE ? String(found[PAGE_SIZE - 1]?.id) : undefined };
}
