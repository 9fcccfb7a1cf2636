// Spending stops where it is told: before the next request, until an owner grants the same again.
import type { Config } from '../config/schema.ts';
import { dollars } from '../i18n/format.ts';
import { type Text, t } from '../i18n/text.ts';
import type { Database } from '../store/database.ts';
import { wallClock } from '../system/calendar.ts';
import type { Turn, Turns } from './turns.ts';

interface Day {
  usd: number;
  allowedFromUsd: number;
}

export class Budget {
  constructor(
    private readonly db: Database,
    private readonly turns: Turns,
    private readonly config: () => Config,
  ) {}

  spend(usd: number): void {
    this.db.run(
      'INSERT INTO spending (day, usd) VALUES (?, ?) ON CONFLICT DO UPDATE SET usd = usd + excluded.usd',
      this.#date(),
      usd,
    );
  }

  today(): Day {
    const sql = 'SELECT usd, allowed_from_usd AS allowedFromUsd FROM spending WHERE day = ?';
    return this.db.get<Day>(sql, this.#date()) ?? { usd: 0, allowedFromUsd: 0 };
  }

  /** Why the turn may not make another request, if it may not. */
  reached(turn: Turn): Text | undefined {
    const { turnUsd, dayUsd, turnSteps } = this.config().limits;
    const day = this.today();
    if (this.#isSpent(day)) {
      const [spent, more] = [dollars(day.usd), dollars(dayUsd)];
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
    if (this.#isSpent(this.today()))
      this.db.run('UPDATE spending SET allowed_from_usd = usd WHERE day = ?', this.#date());
    else this.turns.renewAllowance(turn.id);
  }

  #isSpent(day: Day): boolean {
    return day.usd - day.allowedFromUsd >= this.config().limits.dayUsd;
  }

  #date(): string {
    return wallClock(Date.now(), this.config().timezone).date;
  }
}
