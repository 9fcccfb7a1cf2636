import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { dollars } from '../../../i18n/format.ts';
import type { CostPage } from '../../api.ts';
import { Page } from '../kit/components.tsx';
import { t } from '../kit/language.ts';
import { useLive } from '../kit/live.ts';
import { Chart, dayName } from './chart.tsx';

type Days = CostPage['days'];

const sum = (days: Days): number => days.reduce((total, { usd }) => total + usd, 0);

function byModel(days: Days): Days[number]['models'] {
  const totals = new Map<string, Days[number]['models'][number]>();
  for (const { model, usd, requests } of days.flatMap(({ models }) => models)) {
    const before = totals.get(model) ?? { usd: 0, requests: 0 };
    totals.set(model, { model, usd: before.usd + usd, requests: before.requests + requests });
  }
  return [...totals.values()].sort((a, b) => b.usd - a.usd);
}

export function Cost({ title }: { title: string }): VNode {
  const [chosen, setChosen] = useState<string>();
  const month = t('Last 30 days', '近 30 天');
  const figure = (name: string, days: Days, more?: string): VNode => (
    <div>
      <dt class="meta">{name}</dt>
      <dd>
        {dollars(sum(days))} {more && <span class="meta">{more}</span>}
      </dd>
    </div>
  );
  return (
    <Page
      title={title}
      detail={t('What the models cost, in US dollars', '模型调用的花费，以美元计')}
      live={useLive<CostPage>('cost')}
    >
      {({ days, dayLimitUsd }) => {
        const models = byModel(days.filter(({ date }) => !chosen || date === chosen));
        const limit = dayLimitUsd > 0 ? t(`of ${dollars(dayLimitUsd)}`, `上限 ${dollars(dayLimitUsd)}`) : undefined;
        return (
          <>
            <dl class="figures">
              {figure(t('Today', '今天'), days.slice(-1), limit)}
              {figure(t('Last 7 days', '近 7 天'), days.slice(-7))}
              {figure(month, days)}
            </dl>
            <Chart days={days} chosen={chosen} onChoose={setChosen} />
            <h2 class="label">{chosen ? dayName(chosen) : month}</h2>
            <ul class="rows">
              {models.map(({ model, usd, requests }) => (
                <li key={model} class="row-head">
                  <h3 class="grows">{model}</h3>
                  <span class="meta">
                    {t(requests === 1 ? '1 request' : `${requests} requests`, `${requests} 次请求`)}
                  </span>
                  <span class="amount">{dollars(usd)}</span>
                </li>
              ))}
              {models.length === 0 && <li class="hint">{t('No model was used.', '没有调用过模型。')}</li>}
            </ul>
          </>
        );
      }}
    </Page>
  );
}
