import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { AuditPage } from '../../api.ts';
import { channelName } from '../kit/channel-names.ts';
import { Code } from '../kit/code.tsx';
import { Badge, callState, EarlierButton, EmptyState, NoMatch, Page, Search, type Tone } from '../kit/components.tsx';
import { Icon } from '../kit/icon.tsx';
import { t, timeOf, titleOf } from '../kit/language.ts';
import { usePages } from '../kit/live.ts';
import { Markdown } from '../kit/markdown.tsx';
import { sessionHref } from '../route.ts';

type Entry = AuditPage['entries'][number];

export function Audit({ title }: { title: string }): VNode {
  const [query, setQuery] = useState('');
  const live = usePages<AuditPage>('audit', query.trim());
  const none = (
    <EmptyState icon="audit" title={t('No decisions yet', '还没有审批记录')}>
      {t(
        'Every approval, denial and answer is recorded here, with who gave it.',
        '每一次批准、拒绝和回答都会记在这里，包括是谁做的决定。',
      )}
    </EmptyState>
  );
  return (
    <Page
      title={title}
      detail={t('Who decided what, and what came of it', '谁批准了什么，结果如何')}
      live={live}
      tools={<Search label={t('Search decisions', '搜索审批记录')} value={query} onInput={setQuery} />}
    >
      {(pages) => {
        const entries = pages.flatMap((page) => page.entries);
        if (entries.length === 0 && !live.more) return query ? <NoMatch /> : none;
        return (
          <>
            <ul class="rows">
              {entries.map((entry) => (
                <Row key={entry.code} entry={entry} />
              ))}
            </ul>
            <EarlierButton onClick={live.more} />
          </>
        );
      }}
    </Page>
  );
}

function Row({ entry }: { entry: Entry }): VNode {
  const decisions: Record<Entry['decision'], [Tone, string]> = {
    approved: ['good', t('Approved', '已批准')],
    answered: ['good', t('Answered', '已回答')],
    denied: ['bad', t('Denied', '已拒绝')],
    edited: ['warn', t('Edited', '已修改')],
    expired: ['quiet', t('Expired', '已过期')],
    void: ['quiet', t('Cancelled', '已作废')],
  };
  const [tone, word] = decisions[entry.decision];
  const { by, result, block, session, reason, edited } = entry;
  const outcome = result && callState(result).word;
  return (
    <li>
      <details>
        <summary>
          <span class="row-head">
            <strong>{entry.title}</strong>
            <span class="subject">{entry.subject}</span>
            <Badge tone={tone}>{word}</Badge>
            <Icon name="right" />
          </span>
          <span class="meta">
            {[timeOf(entry.at), by?.name, by && channelName(by.channel), outcome].filter(Boolean).join(' · ')}
          </span>
        </summary>
        <div class="row-more">
          {block && <Code {...block} />}
          {reason && <Markdown text={t(`Why it asked: ${reason}.`, `询问原因：${reason}。`)} />}
          {edited === undefined ? (
            <Markdown text={entry.detail} />
          ) : (
            <>
              <p>{t('Edited to:', '修改为：')}</p>
              <Code text={edited} />
            </>
          )}
          <p class="meta">
            <a href={sessionHref(session.code)}>{titleOf(session)}</a> · {entry.code}
          </p>
        </div>
      </details>
    </li>
  );
}
