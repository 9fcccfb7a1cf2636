// An agent that is not known to ask may change files at any moment. So that its turn can still be undone, one recording
// covers the whole of it.
import type { Turn } from '../../agent/turns/turns.ts';
import type { Core } from '../../gateway/core.ts';
import { holdsHome, projectOf } from '../../system/project.ts';
import type { Definition } from './definitions.ts';

export class UnaskedChanges {
  readonly #open = new Map<number, { end(): void; recorded: Promise<unknown> }>();

  constructor(private readonly deps: Pick<Core, 'sessions' | 'settings' | 'checkpoints'>) {}

  /** Resolves once the project has been looked at. */
  async begin(
    { id, sessionId, rootSessionId, rootTurnId, address }: Turn,
    { label, writesUnasked }: Definition,
  ): Promise<void> {
    const { sessions, settings, checkpoints } = this.deps;
    if (!writesUnasked || this.#open.has(id)) return;
    const { cwd, folder } = settings.rights(sessions.byId(sessionId));
    if (holdsHome(cwd)) return;
    await checkpoints.undoer.idle();
    const subject = { sessionId: rootSessionId, turnId: rootTurnId, callId: -id, address, folder, by: label };
    await new Promise<void>((begun, failed) => {
      let end = (): void => {};
      const ended = new Promise<void>((resolve) => {
        end = resolve;
      });
      const recorded = checkpoints.recorder.around(
        { ...subject, paths: [], projects: [projectOf(cwd)], sandboxed: false, lasting: [] },
        async () => {
          begun();
          await ended;
          return { text: '' };
        },
      );
      this.#open.set(id, { end, recorded: recorded.catch(failed) });
    });
  }

  /** Resolves once what it has changed is in the turn's checkpoint. */
  async end({ id }: Turn): Promise<void> {
    const open = this.#open.get(id);
    this.#open.delete(id);
    open?.end();
    await open?.recorded;
  }
}
