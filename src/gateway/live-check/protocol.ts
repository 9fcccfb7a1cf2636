// What `nodgate doctor --live` and the gateway say to each other. The check runs in the gateway, because only one
// program may receive for a bot.
import { z } from 'zod';

export const SOCKET = 'live-check';

export const STEPS = [
  'connect',
  'receive',
  'text',
  'card',
  'press',
  'markdown',
  'long',
  'edit',
  'fileOut',
  'fileIn',
] as const;
export type Step = (typeof STEPS)[number];

const text = z.object({ en: z.string(), zh: z.string() });

export const request = z.discriminatedUnion('op', [
  z.object({ op: z.literal('start'), channel: z.string(), language: z.enum(['en', 'zh']) }),
  /** Stops waiting for the person. */
  z.object({ op: z.literal('skip') }),
]);
export type Request = z.output<typeof request>;

/** Why a step did not pass. Only `reason` can hold a platform's or a person's words. */
const result = z.object({
  step: z.enum(STEPS),
  outcome: z.enum(['passed', 'failed', 'skipped']),
  cause: z.enum(['error', 'unsupported', 'unanswered', 'looksWrong', 'typed', 'changed', 'doubtful']).optional(),
  /** The kind of a failed request, with the platform's error code. */
  error: z.string().optional(),
  reason: text.optional(),
});
export type Result = z.output<typeof result>;

export const update = z.discriminatedUnion('kind', [
  /** What the person should do now. */
  z.object({ kind: z.literal('ask'), text }),
  z.object({ kind: z.literal('result'), result }),
  z.object({ kind: z.literal('busy') }),
  z.object({ kind: z.literal('end') }),
]);
export type Update = z.output<typeof update>;
