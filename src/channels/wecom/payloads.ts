// The shapes of WeCom's callbacks, as far as they are read.
import { z } from 'zod';
import { unixSeconds } from '../kit/seconds.ts';

export const mediaSchema = z.object({ url: z.string(), aeskey: z.string() });
// Content of an unexpected shape is left out, so that its message is still answered.
const words = z.object({ content: z.string() }).optional().catch(undefined);
const media = mediaSchema.optional().catch(undefined);
const item = z.object({ msgtype: z.string(), text: words, voice: words, image: media, file: media, video: media });

export const contentSchema = item.extend({ mixed: z.object({ msg_item: z.array(item) }).optional() });

const press = z.object({ event_key: z.string().optional(), task_id: z.string().optional() });
export const callbackSchema = contentSchema
  .extend({
    msgid: z.string().min(1),
    chattype: z.enum(['single', 'group']).optional(),
    chatid: z.string().optional(),
    from: z.object({ userid: z.string().min(1) }),
    create_time: unixSeconds.positive().optional().catch(undefined),
    quote: contentSchema.optional().catch(undefined),
    // WeCom's plugin reads a press from the nested object, and its SDK from the event itself.
    event: press.extend({ eventtype: z.string(), template_card_event: press.optional() }).optional(),
  })
  .refine(({ chattype, chatid }) => chattype !== 'group' || chatid, { path: ['chatid'] });

export type Body = z.output<typeof contentSchema>;
