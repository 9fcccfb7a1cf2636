// The shapes of Feishu's events, as far as they are read.
import { z } from 'zod';

const id = z.string().min(1);
const person = z.object({ open_id: id });

export const envelope = z.object({ header: z.object({ event_id: id, event_type: z.string() }), event: z.unknown() });

export const messageEvent = z.object({
  sender: z.object({ sender_id: person, sender_type: z.string() }),
  message: z.object({
    message_id: id,
    chat_id: id,
    chat_type: z.string(),
    create_time: z.coerce.number(),
    message_type: z.string(),
    content: z.string(),
    root_id: z.string().nullish(),
    parent_id: z.string().nullish(),
    thread_id: z.string().nullish(),
    mentions: z
      .array(z.object({ key: z.string(), name: z.string(), id: person.optional().catch(undefined) }))
      .nullish(),
  }),
});

export const recallEvent = z.object({ message_id: id });

export const pressEvent = z.object({
  operator: person,
  action: z.object({ value: z.object({ command: z.string(), direct: z.boolean(), thread: z.string().optional() }) }),
  context: z.object({ open_message_id: id, open_chat_id: id }),
});

export type Message = z.output<typeof messageEvent>;
export type Press = z.output<typeof pressEvent>;
