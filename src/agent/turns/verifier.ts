// `/verify`: a turn ends as a success only once the owner's command has passed. Each run is a stored call like any
// other, so it can be stopped, obeys the deny rules, and is reported as unknown if a crash cuts it off.
import { clipped } from '../../i18n/format.ts';
import { code, fenced } from '../../i18n/markdown.ts';
import { joined, t, verbatim } from '../../i18n/text.ts';
import { withoutExitCode } from '../../tools/shell/command.ts';
import { tailOf } from '../../tools/spill.ts';
import { lateOutput, notice, quoted } from '../blocks.ts';
import type { Call } from '../calls/call.ts';
import type { AgentServices } from '../services.ts';
import { checkOf } from './turn-policy.ts';
import type { Turn } from './turns.ts';

export const MAX_FIXES = 3;
const TIMEOUT_SECONDS = 1800;
const TAIL = { characters: 500, lines: 10 };

type Dependencies = Pick<AgentServices, 'sessions' | 'calls' | 'history' | 'mailbox' | 'lifecycle' | 'outbox'>;

export class Verifier {
  constructor(private readonly deps: Dependencies) {}

  /** Whether the turn may end as it stands. If not, it has been given its next step, or has been ended as a failure. */
  allowsEnd(turn: Turn): boolean {
    const { sessions, calls, history, outbox } = this.deps;
    const command = checkOf(turn, sessions.byId(turn.sessionId));
    if (command === undefined || turn.outcome !== 'done') return true;
    const run = calls.madeFor('verify', turn.id).at(-1);
    const entryId = history.last(turn.sessionId)?.id ?? 0;
    // A run says nothing about what the model has done since.
    if (run?.entryId !== entryId) {
      calls.planFor('verify', turn, entryId, {
        tool: 'run_bash',
        input: { command, timeout_seconds: TIMEOUT_SECONDS },
      });
      return false;
    }
    const { text: output } = calls.takeResult(run.id);
    if (run.state !== 'done') {
      // A run that a message overtook was never shown to the model, and so uses up no fix.
      this.#failed(turn, run, calls.failuresTaken('verify', turn.id), output);
      return false;
    }
    const what = shown(run);
    const text = t(`✅ Verified: ${what} passed.`, `✅ 验证通过：${what}`);
    outbox.send(turn.address, { text }, { sessionId: turn.rootSessionId });
    return true;
  }

  #failed(turn: Turn, run: Call, failures: number, output: string): void {
    const { history, mailbox, lifecycle, outbox } = this.deps;
    const { sessionId, address } = turn;
    const what = shown(run);
    const ran = run.state === 'failed' || run.state === 'unknown';
    const news = `The owner's check ${quoted(run.subject)} did not pass, so the task is not done.`;
    if (ran && failures <= MAX_FIXES) {
      const next = `Fix the cause, not the check, then reply; it will be run again. This is fix ${failures} of ${MAX_FIXES}.`;
      // Not through the mailbox, where it would begin a turn of its own if this one were stopped before reading it.
      history.append(
        turn,
        { role: 'user', blocks: [notice(`${news} ${next}`), lateOutput(output)] },
        { messagesFrom: 0 },
      );
      const count = `${failures}/${MAX_FIXES}`;
      outbox.send(address, {
        text: t(`🔁 ${what} failed. Fixing, ${count}.`, `🔁 ${what} 未通过，正在修复（${count}）。`),
        tone: 'quiet',
      });
      return;
    }
    const headline = ran
      ? t(
          `❌ **Not done**: ${what} still fails after ${MAX_FIXES} fixes.`,
          `❌ **未完成**：修复 ${MAX_FIXES} 次后，${what} 仍未通过。`,
        )
      : t(
          `❌ **Not verified**: ${what} was not allowed to run. See /rules, or /verify off.`,
          `❌ **未能验证**：${what} 未被允许执行。请查看 /rules，或用 /verify off 关闭。`,
        );
    const tail = tailOf(withoutExitCode(output), TAIL.characters).split('\n').slice(-TAIL.lines).join('\n');
    lifecycle.end(turn, 'failed', { text: joined([headline, ran && tail !== '' && verbatim(fenced(tail))]) });
    mailbox.post(sessionId, 'quiet', {
      address,
      summary: '',
      blocks: [notice(`${news} The person has been told.`), lateOutput(output)],
    });
  }
}

function shown({ subject }: Call): string {
  return code(clipped(subject, 80));
}
