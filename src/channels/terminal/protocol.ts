import { join } from 'node:path';
import { z } from 'zod';

export const SOCKET = 'terminal';
export const MAX_MESSAGE_LENGTH = 500_000;

export const fromClient = z.discriminatedUnion('type', [
  z.object({ type: z.literal('say'), text: z.string(), language: z.string() }),
  z.object({ type: z.literal('shown'), id: z.string() }),
]);

export const fromGateway = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['show', 'edit']), id: z.string(), markdown: z.string(), progress: z.boolean() }),
  z.object({ type: z.literal('remove'), id: z.string() }),
  z.object({ type: z.literal('typing') }),
  /** What was typed in another terminal. */
  z.object({ type: z.literal('said'), text: z.string() }),
]);

export type FromClient = z.infer<typeof fromClient>;
export type FromGateway = z.infer<typeof fromGateway>;

/** Where the files that are sent to the terminal are saved. */
export const downloadsPath = (home: string): string => join(home, 'downloads');
