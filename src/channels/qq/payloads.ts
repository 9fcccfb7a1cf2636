// The shapes of QQ's events, as far as they are read.
import { z } from 'zod';
import { unixSeconds } from '../kit/seconds.ts';

/** QQ writes a time as ISO text or in seconds. */
export const timestamp = z
  .union([z.number(), z.string()])
  .transform(
    (value) => (unixSeconds.safeParse(Number(value)).data ?? 0) * 1000 || Date.parse(String(value)) || undefined,
  )
  .optional()
  .catch(undefined);

const id = z.string().min(1);
const words = z.string().catch('');
const listOf = <Item>(item: z.ZodType<Item>): z.ZodType<Item[]> =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

const attachment = z.object({
  content_type: words,
  url: words,
  filename: words,
  voice_wav_url: words,
  asr_refer_text: words,
});

const sharedCard = z.object({
  prompt: words,
  fields: z.object({ title: words, desc: words, jump_url: words, address: words }).optional().catch(undefined),
});

/** Elements nest, so each level is read only when it is reached. */
export const content = z.object({
  content: words,
  attachments: listOf(attachment),
  ark_data: sharedCard.optional().catch(undefined),
  author: z.object({ username: words }).optional().catch(undefined),
  msg_elements: z.array(z.unknown()).catch([]),
});

export const message = content.extend({
  id,
  timestamp,
  group_openid: words,
  author: z.object({ user_openid: words, member_openid: words, username: words, bot: z.boolean().catch(false) }),
  mentions: listOf(z.object({ id: words, member_openid: words, is_you: z.boolean().catch(false) })),
  message_type: z.number().catch(0),
  message_scene: z.object({ ext: listOf(z.string()) }).catch({ ext: [] }),
});

export const interaction = z.object({
  id,
  timestamp,
  user_openid: words,
  group_openid: words,
  group_member_openid: words,
  data: z.object({ resolved: z.object({ button_data: words }) }),
});

/** Someone turned active messages on or off. */
export const switched = z.object({ openid: words, group_openid: words });

export type Body = z.output<typeof content>;
export type Message = z.output<typeof message>;
export type Interaction = z.output<typeof interaction>;

export interface Dispatch {
  name: string;
  /** The frame's own id, which is not the one in `data`. */
  id: string | undefined;
  data: unknown;
}
