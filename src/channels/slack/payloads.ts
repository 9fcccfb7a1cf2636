// The shapes of what arrives on the socket. Only what is used is named.
import { z } from 'zod';

/** A message's id within its conversation, and its time. As a number it would lose digits. */
export const ts = z.string().regex(/^\d{1,11}\.\d{1,9}$/);
const text = z.string().catch('');

export function timeOf(stamp: string): number {
  return Math.floor(Number(stamp) * 1000);
}

/** One id for a message, since `ts` is unique only within its conversation. */
export function messageIdOf(conversation: string, stamp: string): string {
  return `${conversation}:${stamp}`;
}

export function partsOf(messageId: string): { channel: string; ts: string } {
  const [channel = '', stamp = ''] = messageId.split(':');
  return { channel, ts: stamp };
}

export const envelope = z.object({
  type: z.string().catch(''),
  envelope_id: z.string().optional(),
  payload: z.unknown().optional(),
  reason: z.string().optional().catch(undefined),
  num_connections: z.number().optional().catch(undefined),
});
export type Envelope = z.output<typeof envelope>;

const file = z.object({ name: text, mimetype: text, subtype: text, url_private_download: text });
/** A message that was shared, or a link's preview. */
const attachment = z.object({ is_share: z.boolean().catch(false), text, files: z.array(file).catch([]) });

export const body = z.object({
  text,
  files: z.array(file).catch([]),
  attachments: z.array(attachment).catch([]),
  bot_id: z.string().nullish(),
});
export type Body = z.output<typeof body>;

export const messageEvent = z.object({
  event: body.extend({
    type: z.enum(['message', 'app_mention']),
    subtype: z.string().optional(),
    hidden: z.boolean().catch(false),
    channel: z.string(),
    channel_type: text,
    user: z.string().optional(),
    ts,
    thread_ts: ts.optional(),
    deleted_ts: ts.optional(),
    /** The new form of a message that was changed. */
    message: body.extend({ ts, subtype: text, edited: z.object({ ts }).optional() }).optional(),
  }),
});
export type Message = z.output<typeof messageEvent>['event'];

export const press = z.object({
  type: z.literal('block_actions'),
  user: z.object({ id: z.string() }),
  channel: z.object({ id: z.string() }),
  message: z.object({ ts, thread_ts: ts.optional() }),
  actions: z.tuple([z.object({ value: z.string(), action_ts: z.string() })], z.unknown()),
});
export type Press = z.output<typeof press>;

export const slashCommand = z.object({ text, user_id: z.string(), channel_id: z.string(), trigger_id: z.string() });
export type SlashCommand = z.output<typeof slashCommand>;
