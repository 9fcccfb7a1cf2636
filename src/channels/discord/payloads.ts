// The little of Discord's payloads that is used.
import { z } from 'zod';

const EPOCH_MS = 1_420_070_400_000;

export const snowflake = z.string().regex(/^\d{1,20}$/);

/** An id holds the millisecond in which it was made. Ids themselves are too large to be a moment's `order`. */
export function timeOf(id: string): number {
  return Number(BigInt(id) >> 22n) + EPOCH_MS;
}

export const CHANNEL = { text: 0, direct: 1, groupDirect: 3 } as const;
export const INTERACTION = { command: 2, press: 3 } as const;

export const identified = z.object({ id: snowflake });

export const channelSchema = identified.extend({
  type: z.number(),
  parent_id: snowflake.nullish(),
});

const user = identified.extend({
  username: z.string().default(''),
  global_name: z.string().nullish(),
  bot: z.boolean().optional(),
});

const pollText = z.object({ text: z.string().default('') });

const content = z.object({
  content: z.string().default(''),
  flags: z.number().default(0),
  attachments: z
    .array(
      z.object({
        filename: z.string(),
        title: z.string().nullish(),
        url: z.string(),
        content_type: z.string().nullish(),
      }),
    )
    .default([]),
  sticker_items: z.array(z.object({ name: z.string() })).default([]),
  poll: z
    .object({ question: pollText, answers: z.array(z.object({ poll_media: pollText })) })
    .nullish()
    .catch(undefined),
});

export const serverSchema = identified.extend({
  roles: z.array(identified.extend({ tags: z.object({ bot_id: snowflake.optional() }).nullish() })).default([]),
});

export const messageSchema = content.extend({
  id: snowflake,
  type: z.number().default(0),
  channel_id: snowflake,
  channel_type: z.number().optional(),
  guild_id: snowflake.nullish(),
  author: user,
  webhook_id: snowflake.nullish(),
  mentions: z.array(identified).default([]),
  mention_roles: z.array(snowflake).default([]),
  edited_timestamp: z.string().nullish(),
  referenced_message: content.extend({ author: user }).nullish(),
  message_snapshots: z.array(z.object({ message: content })).default([]),
});

/** Enough of an interaction to answer it, even if the rest cannot be read. */
export const interactionRefSchema = identified.extend({
  type: z.number(),
  application_id: snowflake,
  token: z.string().regex(/^[\w=-][\w.=-]*$/),
});

export const interactionSchema = interactionRefSchema.extend({
  channel: channelSchema,
  user: user.optional(),
  member: z.object({ user }).optional(),
  locale: z.string().optional(),
  message: identified.optional(),
  data: z.union([
    z.object({ custom_id: z.string() }),
    z.object({ name: z.string(), options: z.array(z.object({ value: z.string() })).default([]) }),
  ]),
});

export const readySchema = z.object({
  session_id: z.string(),
  resume_gateway_url: z.string(),
  user: identified,
  application: identified,
});

export type InteractionRef = z.output<typeof interactionRefSchema>;
export type ChannelInfo = z.output<typeof channelSchema>;
export type Body = z.output<typeof content>;
export type Interaction = z.output<typeof interactionSchema>;
export type Message = z.output<typeof messageSchema>;
export type Ready = z.output<typeof readySchema>;
export type User = z.output<typeof user>;
