// Spending and step limits. A turn that reaches one pauses before its next request, until an owner allows the same again.
import type { Config } from '../../config/schema.ts';
import { dollars } from '../../i18n/format.ts';
import { type Text, t } from '../../i18n/text.ts';
import type { Database } from '../../store/database.ts';
import { wallClock } from '../../system/calendar.ts';
import type { Tokens, Usage } from '../models/contract.ts';
import { costOf } from '../models/cost.ts';
import type { ModelInfo } from '../models/models.ts';
import type { Turn, Turns } from '../turns/turns.ts';

const DAY_MS = 86_400_000;
/** `/cost` and the console show no more than this. */
const DAYS_KEPT = 30;

export interface Spending extends Usage {
  model: string;
  requests: number;
  usd: number;
}

export class Budget {
  constructor(
    private readonly db: Database,
    private readonly turns: Turns,
    private readonly config: () => Config,
  ) {}

  spend(turn: Turn, model: ModelInfo, usage: Usage): void {
    this.record(turn, model.id, costOf(model, usage), usage);
  }

  /** For a cost that is known already. `name` is what `/cost` lists it under. */
  record(turn: Turn, name: string, usd: number, usage: Tokens): void {
    const tokens = [usage.input, usage.cacheRead, usage.cacheWrite, usage.output].map(Math.round);
    this.db.transaction(() => {
      this.db.run(
        `INSERT INTO spending (day, model, requests, usd, input, cache_read, cache_write, output) VALUES (?, ?, 1, ?, ?, ?, ?, ?)
         ON CONFLICT DO UPDATE SET requests = requests + 1, usd = usd + excluded.usd, input = input + excluded.input,
           cache_read = cache_read + excluded.cache_read, cache_write = cache_write + excluded.cache_write, output = output + excluded.output`,
        ...[this.#date(), name, usd, ...tokens],
      );
      this.db.run('UPDATE turns SET usd = usd + ? WHERE id IN (?, ?)', usd, turn.id, turn.rootTurnId);
      this.db.run('UPDATE sessions SET usd = usd + ? WHERE id = ?', usd, turn.rootSessionId);
    });
  }

  /** The cost of the last `days` days, today included, by the config's time zone. */
  spentIn(days: number): number {
    const sql = 'SELECT total(usd) AS usd FROM spending WHERE day BETWEEN ? AND ?';
    const today = this.#date();
    return this.db.get<{ usd: number }>(sql, days === 1 ? today : this.#date(days - 1), today)?.usd ?? 0;
  }

  /** The most expensive first. */
  todayByModel(): Spending[] {
    return this.db.all(
      `SELECT model, requests, usd, input, cache_read AS cacheRead, cache_write AS cacheWrite, output
       FROM spending WHERE day = ? ORDER BY usd DESC`,
      this.#date(),
    );
  }

  /** The last `days` days, the oldest first, each with its most expensive model first. */
  byDay(days: number): { date: string; models: Pick<Spending, 'model' | 'usd' | 'requests'>[] }[] {
    const today = Date.parse(this.#date());
    return Array.from({ length: days }, (_, index) => {
      const date = new Date(today - (days - 1 - index) * DAY_MS).toISOString().slice(0, 10);
      return {
        date,
        models: this.db.all('SELECT model, usd, requests FROM spending WHERE day = ? ORDER BY usd DESC', date),
      };
    });
  }

  /** What today may cost before a turn asks. */
  dayLimit(): number {
    const renewed = this.db.get<{ usd: number }>('SELECT usd FROM allowances WHERE day = ?', this.#date());
    return (renewed?.usd ?? 0) + this.config().limits.dayUsd;
  }

  /** Why the turn may not make another request, if it may not. */
  reached(turn: Turn): Text | undefined {
    const { turnUsd, dayUsd, turnSteps } = this.config().limits;
    if (this.#isDaySpent()) {
      const [spent, more] = [dollars(this.spentIn(1)), dollars(dayUsd)];
      return t(`Today has cost ${spent}. Allow another ${more}?`, `今天已花费 ${spent}。再追加 ${more} 吗？`);
    }
    if (turn.usd - turn.allowedFromUsd >= turnUsd) {
      const [spent, more] = [dollars(turn.usd), dollars(turnUsd)];
      return t(`This task has cost ${spent}. Allow another ${more}?`, `这个任务已花费 ${spent}。再追加 ${more} 吗？`);
    }
    if (turn.steps - turn.allowedFromSteps < turnSteps) return undefined;
    return t(
      `This task has taken ${turn.steps} steps. Allow another ${turnSteps}?`,
      `这个任务已执行 ${turn.steps} 步。再执行 ${turnSteps} 步吗？`,
    );
  }

  /** Grants again the allowance that `reached` names. */
  renew(turn: Turn): void {
    if (this.#isDaySpent())
      this.db.run('INSERT OR REPLACE INTO allowances (day, usd) VALUES (?, ?)', this.#date(), this.spentIn(1));
    else this.turns.renewAllowance(turn.id);
  }

  /** Deletes the totals of the days that are no longer shown. Each session keeps its own total. */
  prune(now: number): void {
    const { date } = wallClock(now - DAYS_KEPT * DAY_MS, this.config().timezone);
    for (const table of ['spending', 'allowances']) this.db.run(`DELETE FROM ${table} WHERE day < ?`, date);
  }

  #isDaySpent(): boolean {
    return this.spentIn(1) >= this.dayLimit();
  }

  #date(daysAgo = 0): string {
    return wallClock(Date.now() - daysAgo * DAY_MS, this.config().timezone).date;
  }
}
