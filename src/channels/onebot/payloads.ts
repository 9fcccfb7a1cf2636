// What a OneBot client sends, as far as it is used. Clients disagree on whether an id is a number or a string.
import { z } from 'zod';
import { unixSeconds } from '../kit/seconds.ts';
import { segments } from './segments.ts';

export const id = z.union([z.int().transform(String), z.string().regex(/^-?\d+$/)]);
const name = z.string().optional().catch(undefined);

export const status = z.object({ online: z.boolean().nullish() });

export const answer = z.object({
  retcode: z.int(),
  echo: z.string().optional().catch(undefined),
  data: z.unknown().optional(),
  wording: name,
  message: name,
});

const said = { time: unixSeconds, message_id: id, message: segments };

/** As `get_msg` returns it. */
export const storedMessage = z.object({
  ...said,
  message_type: z.string(),
  group_id: id.nullish(),
  sender: z.object({ user_id: id }),
});

const anyMessage = z.object({
  ...said,
  post_type: z.literal('message'),
  sub_type: name,
  self_id: id,
  user_id: id,
  sender: z.object({ nickname: name, card: name }).catch({}),
});

export const message = z.discriminatedUnion('message_type', [
  anyMessage.extend({ message_type: z.literal('private') }),
  anyMessage.extend({ message_type: z.literal('group'), group_id: id }),
]);

const optionalId = id.optional().catch(undefined);
const notice = z.object({
  post_type: z.literal('notice'),
  notice_type: name,
  message_id: optionalId,
  user_id: optionalId,
  group_id: optionalId,
});

export const event = z.discriminatedUnion('post_type', [
  message,
  z.object({ post_type: z.literal('meta_event'), status: status.nullish() }),
  notice,
  z.object({ post_type: z.enum(['request', 'message_sent']) }),
]);

export type Answer = z.output<typeof answer>;
export type Notice = z.output<typeof notice>;
export type Message = z.output<typeof message>;
export type StoredMessage = z.output<typeof storedMessage>;
