import type { VNode } from 'preact';
import type { Action, TrayCard } from '../../api.ts';
import { useAction } from '../kit/action.tsx';
import { useCell } from '../kit/cell.ts';
import { Code } from '../kit/code.tsx';
import { Icon } from '../kit/icon.tsx';
import { t, timeOf, titleOf } from '../kit/language.ts';
import { Markdown } from '../kit/markdown.tsx';
import { press } from '../kit/press.ts';
import { sessionHref } from '../route.ts';
import { type Reply, replies } from './replies.ts';
import { ReplyForm } from './reply-form.tsx';

export const ICONS = { approval: 'shield', question: 'question', plan: 'plan', confirm: 'alert' } as const;

interface Props {
  card: TrayCard;
  isFromOtherSession: boolean;
  /** False just after the tray has changed, when a click may have been meant for the previous card. */
  isStable: boolean;
  onDecide: (isEdit: boolean) => void;
}

export function Card({ card, isFromOtherSession, isStable, onDecide }: Props): VNode {
  const { code, kind, block, editable } = card;
  const draft = useCell(replies)[code];
  const { isRunning, run } = useAction();
  const isQueued = card.actions.length === 0;
  const isReady = isStable && !isRunning;
  const reply = draft ?? (kind === 'question' && !isQueued ? { verb: 'reply' as const, text: '' } : undefined);
  const write = (next?: Reply): void => {
    replies.value = { ...replies.value, [code]: next };
  };

  async function decide(command: string): Promise<void> {
    if (!isReady) return;
    await run(async () => {
      onDecide(command.startsWith('/edit '));
      if (draft) write({ ...draft, isUnsent: false });
      if (!(await press(command))) write(draft);
    });
  }
  const button = ({ label, command, style }: Action): VNode => (
    <button
      key={command}
      type="button"
      class={`button ${style ?? ''}`}
      aria-disabled={!isReady}
      // The first of a double click may have been on a menu that lay over this button.
      onClick={({ detail }) => detail < 2 && decide(command)}
    >
      {label}
    </button>
  );
  const opener = (label: string, next: Reply): VNode => (
    <button type="button" class="button plain" onClick={() => write(next)}>
      {label}
    </button>
  );

  return (
    <article class={`card ${kind}`} tabIndex={-1} aria-label={card.title}>
      <div class="card-head">
        <Icon name={ICONS[kind]} />
        <h2>{card.title}</h2>
        {isFromOtherSession && <a href={sessionHref(card.session.code)}>{titleOf(card.session)}</a>}
        <span class="meta">
          {card.expiresAt && t(`until ${timeOf(card.expiresAt)} · `, `${timeOf(card.expiresAt)} 过期 · `)}
          {code}
        </span>
      </div>
      {block && (kind === 'plan' ? <Markdown text={block.text} /> : <Code {...block} />)}
      <div class="card-lines">
        {card.lines.map((line) => (
          <Markdown key={line} text={line} />
        ))}
      </div>
      {isQueued && (
        <p class="hint">
          {t(
            'This comes up once the one before it in its session is settled.',
            '同一会话里排在前面的处理完后，才轮到这一项。',
          )}
        </p>
      )}
      {!isQueued && (!reply || reply.verb === 'reply') && (
        <div class="buttons">
          {card.actions.map(button)}
          <span class="card-more">
            {editable !== undefined && opener(t('Edit', '修改'), { verb: 'edit', text: editable })}
            {kind === 'approval' && opener(t('Deny with a reason', '拒绝并说明'), { verb: 'deny', text: '' })}
            {kind === 'plan' && opener(t('Ask for changes', '提修改意见'), { verb: 'deny', text: '' })}
          </span>
        </div>
      )}
      {reply && (
        <ReplyForm
          key={reply.verb}
          reply={reply}
          isPlan={kind === 'plan'}
          isReady={isReady}
          onChange={write}
          onSend={() => decide(`/${reply.verb} ${code} ${reply.text}`)}
        />
      )}
    </article>
  );
}
