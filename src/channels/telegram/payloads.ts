// The fields of Telegram's updates that are read. The rest are ignored.
import { z } from 'zod';
import { unixSeconds } from '../kit/seconds.ts';

const user = z.object({
  id: z.number(),
  is_bot: z.boolean().optional(),
  first_name: z.string().default(''),
  last_name: z.string().optional(),
  username: z.string().optional(),
  language_code: z.string().optional(),
});

const entity = z.object({
  type: z.string(),
  offset: z.number(),
  length: z.number(),
  url: z.string().optional(),
  user: user.optional(),
  language: z.string().optional(),
});

const file = z.object({ file_id: z.string(), file_name: z.string().optional(), mime_type: z.string().optional() });
const titled = z.object({ title: z.string().optional() });

export const content = z.object({
  text: z.string().optional(),
  entities: z.array(entity).optional(),
  caption: z.string().optional(),
  caption_entities: z.array(entity).optional(),
  photo: z.array(file.extend({ width: z.number().default(0), height: z.number().default(0) })).optional(),
  document: file.optional(),
  audio: file.optional(),
  video: file.optional(),
  video_note: file.optional(),
  voice: file.optional(),
  sticker: z.object({ emoji: z.string().optional() }).optional(),
  location: z.object({ latitude: z.number(), longitude: z.number() }).optional(),
  venue: z.object({ title: z.string(), address: z.string() }).optional(),
  contact: z.object({ first_name: z.string(), last_name: z.string().optional(), phone_number: z.string() }).optional(),
  poll: z.object({ question: z.string(), options: z.array(z.object({ text: z.string() })) }).optional(),
  rich_message: z.object({ blocks: z.unknown() }).optional(),
  checklist: z
    .object({
      title: z.string(),
      tasks: z.array(z.object({ text: z.string(), completion_date: z.number().optional() })),
    })
    .optional(),
  dice: z.object({ emoji: z.string(), value: z.number() }).optional(),
  story: z.object({}).optional(),
});

const messageOrigin = z.object({
  message_id: z.number(),
  chat: z.object({ id: z.number(), type: z.string() }),
  message_thread_id: z.number().optional(),
  is_topic_message: z.boolean().optional(),
});

/** Loose, because the name of an unknown field is all that tells what kind of message it is. */
const envelope = z.looseObject({
  ...messageOrigin.shape,
  date: unixSeconds,
  from: user.optional(),
  sender_chat: titled.optional(),
});

const message = envelope.extend({
  ...content.shape,
  edit_date: z.number().optional(),
  via_bot: user.optional(),
  forum_topic_created: z.object({ name: z.string(), is_name_implicit: z.boolean().optional() }).optional(),
  forum_topic_edited: z.object({ name: z.string().optional() }).optional(),
  media_group_id: z.string().optional(),
  reply_to_message: content.extend({ from: user.optional(), forum_topic_created: z.unknown().optional() }).optional(),
  external_reply: content.optional(),
  quote: z.object({ text: z.string() }).optional(),
  forward_origin: z
    .object({
      sender_user: user.optional(),
      sender_user_name: z.string().optional(),
      sender_chat: titled.optional(),
      chat: titled.optional(),
    })
    .optional(),
  migrate_to_chat_id: z.number().optional(),
  migrate_from_chat_id: z.number().optional(),
});

const press = z.object({ id: z.string(), from: user, message: messageOrigin, data: z.string() });

const stop = z.object({ chat: user, message_thread_id: z.number().optional(), draft_id: z.number() });

export const botSchema = z.object({ id: z.number(), username: z.string() });
export const updateSchema = z.object({
  message: message.optional(),
  edited_message: message.optional(),
  callback_query: press.optional(),
  stopped_message_generation: stop.optional(),
});
/** For a message whose content has an unexpected shape. Its sender still gets an answer. */
export const bareUpdateSchema = z.object({ message: z.object(envelope.shape) });
export const UPDATE_KINDS = Object.keys(updateSchema.shape);

export type Bot = z.output<typeof botSchema>;
export type User = z.output<typeof user>;
export type Entity = z.output<typeof entity>;
export type Body = z.output<typeof content>;
export type MessageOrigin = z.output<typeof messageOrigin>;
export type Message = z.output<typeof message>;
export type Press = z.output<typeof press>;
export type Stop = z.output<typeof stop>;
export type Update = z.output<typeof updateSchema>;
