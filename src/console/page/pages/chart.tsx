// Widths are percentages and there is no viewBox, so that the labels keep their size on a phone.
import type { VNode } from 'preact';
import { dollars } from '../../../i18n/format.ts';
import type { CostPage } from '../../api.ts';
import { dateOf, monthAndDayOf, t } from '../kit/language.ts';

const HEIGHT = 180;
const STEPS = [0, 1, 2, 3, 4];

/** Without a time, a date would be read as UTC, and be the day before in the Americas. */
const noonOf = (date: string): string => `${date}T12:00`;

export const dayName = (date: string): string => dateOf(noonOf(date));

/** The smallest round step such that four steps reach `max`. */
function stepFor(max: number): number {
  const min = Math.max(0.01, max / 4);
  const power = 10 ** Math.floor(Math.log10(min));
  return power * ([1, 2, 5].find((factor) => factor * power >= min) ?? 10);
}

interface Props {
  days: CostPage['days'];
  chosen?: string;
  onChoose: (date?: string) => void;
}

export function Chart({ days, chosen, onChoose }: Props): VNode {
  const step = stepFor(Math.max(...days.map(({ usd }) => usd)));
  const heightOf = (usd: number): number => (usd / step / 4) * HEIGHT;
  const percent = (slots: number): string => `${(slots / days.length) * 100}%`;
  const at = days.findIndex(({ date }) => date === chosen);
  const dayLabel = ({ date, usd }: Props['days'][number]): string => `${dayName(date)}: ${dollars(usd)}`;

  function onKeyDown({ key }: KeyboardEvent): void {
    if (key === 'Escape') onChoose(undefined);
    const move = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (move) onChoose(days.at(at < 0 ? -1 : (at + move) % days.length)?.date);
  }
  function onClick({ target }: MouseEvent): void {
    const date = (target as Element).closest('g')?.dataset.date;
    onChoose(date === chosen ? undefined : date);
  }

  return (
    <div
      class="chart"
      role="slider"
      tabIndex={0}
      aria-label={t('Cost by day', '每日费用')}
      aria-valuemin={0}
      aria-valuemax={days.length}
      aria-valuenow={at + 1}
      aria-valuetext={days[at] ? dayLabel(days[at]) : t('All days', '全部')}
      onKeyDown={onKeyDown}
      onClick={onClick}
    >
      <svg width="100%" height={HEIGHT + 24} aria-hidden="true">
        {STEPS.map((each) => (
          <g key={each} transform={`translate(0 ${HEIGHT - heightOf(each * step)})`}>
            <line x2="100%" />
            <text x={-8} y={4} text-anchor="end">
              {step < 1 ? dollars(each * step) : `$${each * step}`}
            </text>
          </g>
        ))}
        {days.map((day, index) => {
          const height = day.usd > 0 ? Math.max(2, heightOf(day.usd)) : 0;
          return (
            <g key={day.date} data-date={day.date} class={chosen && day.date !== chosen ? 'day dim' : 'day'}>
              <title>{dayLabel(day)}</title>
              <rect class="slot" x={percent(index)} width={percent(1)} height={HEIGHT} />
              <rect
                class="bar"
                x={percent(index + 0.18)}
                width={percent(0.64)}
                y={HEIGHT - height}
                height={height}
                rx={2}
              />
              {(days.length - 1 - index) % 7 === 0 && (
                <text x={percent(index + 0.5)} y={HEIGHT + 20} text-anchor="middle">
                  {monthAndDayOf(noonOf(day.date))}
                </text>
              )}
            </g>
          );
        })}
      </svg>
    </div>
  );
}
