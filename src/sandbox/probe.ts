// No containment, no trust. Whether this machine's sandbox contains a command is found out by trying, once.
import { textOf } from '../i18n/problem.ts';
import type { Sandbox } from '../system/sandbox/probe.ts';

export class SandboxProbe {
  #probing: Promise<Sandbox> | undefined;
  #latest: Sandbox | undefined;

  constructor(private readonly env: () => NodeJS.ProcessEnv) {}

  /** Never rejects. */
  result(): Promise<Sandbox> {
    this.#probing ??= import('./trial.ts')
      .then(({ trySandbox }) => trySandbox(this.env()))
      .catch((error: unknown): Sandbox => ({ works: false, problem: textOf(error) }))
      .then((sandbox) => {
        this.#latest = sandbox;
        return sandbox;
      });
    return this.#probing;
  }

  /** The same, but a failed probe is made again, since its cause may have been mended. */
  retry(): Promise<Sandbox> {
    if (!this.works()) this.#probing = undefined;
    return this.result();
  }

  /** True until a probe has failed. Await `result` before acting on it. */
  works(): boolean {
    return this.#latest?.works ?? true;
  }

  hasPassed(): boolean {
    return this.#latest?.works === true;
  }
}
