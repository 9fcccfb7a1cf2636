// The parts of iLink's messages that are read. Any field may be missing.
import { z } from 'zod';

export const MESSAGE_FROM = { person: 1, bot: 2 } as const;
export const ITEM = { text: 1, image: 2, file: 4 } as const;

const text = z.string().nullish();

/** An empty or zero id is none. */
export const messageId = z
  .union([z.string(), z.number()])
  .nullish()
  .transform((id) => (id && id !== '0' ? String(id) : undefined));

const media = z.object({ encrypt_query_param: text, aes_key: text, full_url: text }).nullish();

const content = z.object({
  msg_id: messageId,
  text_item: z.object({ text }).nullish(),
  image_item: z.object({ media, aeskey: text }).nullish(),
  voice_item: z.object({ media, text }).nullish(),
  file_item: z.object({ media, file_name: text }).nullish(),
  video_item: z.object({ media }).nullish(),
});

const reference = z.object({ title: text, message_item: content.nullish(), svr_id: messageId });

const item = content.extend({ ref_msg: reference.nullish() });

export const message = z.object({
  message_id: messageId,
  from_user_id: z.string().min(1),
  group_id: text,
  create_time_ms: z.coerce.number().nullish(),
  message_type: z.number().nullish(),
  context_token: text,
  // An item of an unexpected shape is left empty, so that its message is still answered.
  item_list: z.array(item.catch({ msg_id: undefined })).nullish(),
});

/** Each message is validated separately, so that an invalid one does not lose the others. */
export const batch = z.object({
  msgs: z.array(z.unknown()).nullish(),
  get_updates_buf: text,
  longpolling_timeout_ms: z.number().nullish(),
});

export type Media = z.output<typeof media>;
export type Item = z.output<typeof content>;
export type Reference = z.output<typeof reference>;
export type Message = z.output<typeof message>;
