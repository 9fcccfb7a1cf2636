import type { Spending } from '../agent/requests/budget.ts';
import { dollars } from '../i18n/format.ts';
import { plain } from '../i18n/markdown.ts';
import { joined, type Text, t } from '../i18n/text.ts';
import type { Command } from './contract.ts';
import type { CommandParts } from './parts.ts';

const MAX_MODELS = 6;

function formatTokens(count: number): string {
  if (count < 1000) return String(count);
  return count < 1e6 ? `${Math.round(count / 1000)}K` : `${(count / 1e6).toFixed(1)}M`;
}

export function costCommand({ budget, turns, models }: Pick<CommandParts, 'budget' | 'turns' | 'models'>): Command {
  const modelLines = ({ model, requests, usd, input, cacheRead, cacheWrite, output }: Spending): Text => {
    const name = `**${plain(models.info(model)?.label ?? model)}** ${dollars(usd)}`;
    const prompt = input + cacheRead + cacheWrite;
    const cached = `${Math.round((100 * cacheRead) / Math.max(1, prompt))}%`;
    return t(
      `${name} · ${requests} ${requests === 1 ? 'request' : 'requests'}\n${formatTokens(prompt)} in (${cached} from cache), ${formatTokens(output)} out`,
      `${name} · ${requests} 次请求\n输入 ${formatTokens(prompt)}（${cached} 命中缓存），输出 ${formatTokens(output)}`,
    );
  };

  return {
    name: 'cost',
    summary: t('Show what has been spent', '查看花费'),
    run: ({ session }) => {
      const turn = turns.current(session.id);
      const [today, limit, month] = [budget.spentIn(1), budget.dayLimit(), budget.spentIn(30)].map(dollars);
      const totals = joined([
        turn && t(`This task: ${dollars(turn.usd)}`, `当前任务：${dollars(turn.usd)}`),
        t(`This session: ${dollars(session.usd)}`, `本会话：${dollars(session.usd)}`),
        t(`Today: ${today} of ${limit}`, `今天：${today}（上限 ${limit}）`),
        t(`Last 30 days: ${month}`, `最近 30 天：${month}`),
      ]);
      const byModel = budget.todayByModel().slice(0, MAX_MODELS).map(modelLines);
      return {
        text: joined(
          [totals, byModel.length > 0 && joined([t('Today, by model:', '今天各模型的用量：'), ...byModel])],
          '\n\n',
        ),
      };
    },
  };
}
