// End-of-turn hooks are rows that commit with the turn's end. They run one at a time, in order, and at most once.
import { createHash } from 'node:crypto';
import type { TurnReport } from '../../agent/events.ts';
import type { Address } from '../../channels/contract.ts';
import type { HookConfig } from '../../config/schema/hooks.ts';
import type { Core } from '../../gateway/core.ts';
import { code, fenced, plainText } from '../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import { pack, unpack } from '../../outbox/address.ts';
import { tailOf } from '../../tools/spill.ts';
import type { HookResult, HookRunner } from './runner.ts';

const MAX_NOTICE_OUTPUT_LENGTH = 300;

interface HookRunRow {
  id: number;
  command: string;
  name: string;
  event: string;
  address: string;
}

interface Dependencies
  extends Pick<Core, 'db' | 'config' | 'log' | 'chats' | 'people' | 'outbox' | 'sessions' | 'settings'> {
  runner: HookRunner;
}

function digestOf({ command }: HookConfig): string {
  return createHash('sha256').update(command).digest('base64');
}

export class TurnHooks {
  readonly #closing = new AbortController();
  /** Undefined until `start` has dealt with the interrupted runs, so that nothing runs before that. */
  #work: Promise<void> | undefined;

  constructor(private readonly deps: Dependencies) {}

  /** Call it in the transaction that ends the turn. */
  queue(report: TurnReport): void {
    const { db, config, runner } = this.deps;
    for (const hook of config().hooks.turnEnd) {
      db.run(
        'INSERT INTO hook_runs (command, name, event, address) VALUES (?, ?, ?, ?)',
        digestOf(hook),
        runner.nameOf(hook),
        runner.encode(this.#eventFor(report)),
        pack(report.address),
      );
      db.afterCommit(() => this.#wake());
    }
  }

  /** Their input holds the task's title and answer. */
  dropFor(sessionId: number): void {
    this.deps.db.run(`DELETE FROM hook_runs WHERE event ->> 'session' = ?`, sessionId);
  }

  start(): void {
    for (const run of this.deps.db.all<HookRunRow>('SELECT * FROM hook_runs WHERE running')) {
      const name = code(run.name);
      this.#finish(
        run,
        t(
          `⚠️ Outcome unknown: Nodgate went down during the end-of-turn hook ${name}. It was not run again.`,
          `⚠️ 结果未知：运行任务结束钩子 ${name} 时 Nodgate 中断了。没有重新运行。`,
        ),
      );
    }
    this.#work = Promise.resolve();
    this.#wake();
  }

  close(): void {
    this.#closing.abort();
  }

  #eventFor(report: TurnReport): Record<string, unknown> {
    const { sessionId, address, outcome, title, answer, workedMs, usd, unattended } = report;
    const { sessions, settings } = this.deps;
    return {
      event: 'turnEnd',
      ...{ session: sessionId, channel: address.channel, chat: address.chat },
      cwd: settings.rights(sessions.byId(sessionId)).cwd,
      ...{ outcome, title, answer, workedMs, usd, unattended },
    };
  }

  #wake(): void {
    this.#work = this.#work
      ?.then(() => this.#runWaiting())
      .catch((error: unknown) => this.deps.log.error({ err: error }, 'end-of-turn hooks could not be run'));
  }

  async #runWaiting(): Promise<void> {
    const { db, config, runner } = this.deps;
    const { signal } = this.#closing;
    while (!signal.aborted) {
      const run = db.get<HookRunRow>('SELECT * FROM hook_runs WHERE NOT running ORDER BY id LIMIT 1');
      if (!run) return;
      const hook = config().hooks.turnEnd.find((each) => digestOf(each) === run.command);
      // The owner has removed the hook from the config since it was queued.
      if (!hook) {
        this.#finish(run);
        continue;
      }
      db.run('UPDATE hook_runs SET running = 1 WHERE id = ?', run.id);
      await db.durable();
      const ran = await runner.run(hook, run.event, signal);
      if (!signal.aborted) this.#finish(run, failureOf(run.name, ran));
    }
  }

  #finish({ id, address }: HookRunRow, notice?: Text): void {
    const { db } = this.deps;
    db.transaction(() => {
      db.run('DELETE FROM hook_runs WHERE id = ?', id);
      if (notice) this.#tellOwner(unpack(address), notice);
    });
  }

  /** Uses an owner's private chat, because a hook's output is not for a group or a guest. */
  #tellOwner(near: Address, text: Text): void {
    const { log, chats, people, outbox } = this.deps;
    log.warn(text.en);
    const chat = chats.isDirect(near) && people.hasOwner(near) ? near : people.ownersChats()[0];
    if (chat) outbox.send(chat, { text });
  }
}

function failureOf(name: string, { output, rejected, fault }: HookResult): Text | undefined {
  const how = rejected ? t('reports a problem', '报告了问题') : fault && plainText(fault);
  if (!how) return undefined;
  return joined([
    t(`⚠️ The end-of-turn hook ${code(name)} ${how.en}.`, `⚠️ 任务结束钩子 ${code(name)} ${how.zh}。`),
    output !== '' && verbatim(fenced(tailOf(output, MAX_NOTICE_OUTPUT_LENGTH))),
  ]);
}
