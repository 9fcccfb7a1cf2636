// An engine is whatever decides a turn's next calls and words. The built-in one asks a model. Everything else is the same
// for all: the loop, the gate and its cards, checkpoints, the history and the outbox.
import type { Config } from '../config/schema.ts';
import type { Text } from '../i18n/text.ts';
import type { Tool } from '../tools/contract.ts';
import type { Call } from './calls/call.ts';
import type { Session } from './sessions/session.ts';
import type { Turn } from './turns/turns.ts';

/** The built-in engine's name in the config and in commands. A turn stores no name for it. */
export const BUILT_IN_ENGINE = 'nodgate';

/** Nothing for the built-in engine. */
export function defaultEngine({ defaults: { engine } }: Config): string | undefined {
  return engine === BUILT_IN_ENGINE ? undefined : engine;
}

export interface Engine {
  /** It can go on, and answer a message, while one of its calls waits for a card. */
  worksWhileWaiting: boolean;
  /** Takes in what is new, and stores the next reply with its calls. It may also pause or end the turn. */
  request(turn: Turn, signal: AbortSignal): Promise<void>;
  /** The whole of a turn that `/compact` began. */
  compact(turn: Turn, signal: AbortSignal): Promise<void>;
  /** What describes a call to the gate, in place of the toolbox's tool of that name. */
  toolFor?(call: Pick<Call, 'useId' | 'tool'>): Tool | undefined;
  /** Its line in `/status`, in place of the model's. */
  describe?(session: Session): Text;
}

export class Engines {
  #find: ((name: string) => Engine) | undefined;

  /** For the feature that runs other engines. Without one, every turn runs on the built-in engine. */
  provide(find: (name: string) => Engine): void {
    this.#find = find;
  }

  /** Nothing for the built-in engine. */
  named(name: string | null | undefined): Engine | undefined {
    return name ? this.#find?.(name) : undefined;
  }
}
