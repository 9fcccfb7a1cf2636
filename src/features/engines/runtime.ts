// All that runs an engine. It is loaded when one is first used.
import { policyOf } from '../../agent/turns/turn-policy.ts';
import type { Turn } from '../../agent/turns/turns.ts';
import type { Core } from '../../gateway/core.ts';
import type { EngineSessions } from './engine-sessions.ts';
import { Links } from './links.ts';
import { Steps } from './steps.ts';
import { UnaskedChanges } from './unasked-changes.ts';

export class Runtime {
  readonly links: Links;
  readonly steps: Steps;
  readonly #unaskedChanges: UnaskedChanges;

  constructor(private readonly deps: Core & { engineSessions: EngineSessions }) {
    this.links = new Links(deps);
    this.#unaskedChanges = new UnaskedChanges(deps);
    this.steps = new Steps({ ...deps, links: this.links, unaskedChanges: this.#unaskedChanges });
  }

  /** Runs in the transaction that ends a turn. An engine that is still at work is ended, with its commands. */
  turnEnded(turn: Turn): void {
    const link = this.links.live(turn.sessionId);
    if (link) this.steps.noteTold(turn, link);
    const { interactive, compactOnly } = policyOf(turn);
    const stays = link && !link.conversation.isBusy && turn.outcome !== 'stopped' && (interactive || compactOnly);
    this.deps.db.afterCommit(() => {
      const closed = stays ? Promise.resolve() : this.links.close(turn.sessionId);
      void closed.then(() => this.#unaskedChanges.end(turn));
    });
  }
}
