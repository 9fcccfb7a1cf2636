// How a feature tells the model what it should know, such as memories or a project's instructions.
import type { Audience } from '../../tools/contract.ts';
import type { Facts } from '../sessions/history.ts';

export interface ContextRequest {
  sessionId: number;
  cwd: string;
  audience: Audience;
  /** The first words of the task. */
  words: string;
  /** Call this if a fact holds a file's text or the owner's data. From then on, a web address that the model made up asks first. */
  markOutsideText(): void;
}

/**
 * Returns facts by name. It is called before every request, so it must be cheap. The model is told a fact only when
 * it has changed. Quote any outside text in it.
 */
export type ContextProvider = (request: ContextRequest) => Facts;
