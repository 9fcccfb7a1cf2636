// The shapes of DingTalk's pushes, as far as they are read.
import { z } from 'zod';
import { parseJson } from '../../system/json.ts';

const optional = z.string().nullish();
/** Most kinds of content are not documented, so a field of another shape is dropped and its message is kept. */
const lenient = optional.catch(undefined);
const id = z.string().min(1);
const time = z.union([z.number(), z.string().regex(/^\d+$/).transform(Number)]);
const nested = <Value>(shape: z.ZodType<Value>): z.ZodType<Value> =>
  z.preprocess((value) => (typeof value === 'string' ? parseJson(value) : value), shape);
const listOf = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>[] | undefined> =>
  nested(z.array(z.object(shape)).optional()).catch(undefined);

const content = z
  .object({
    text: lenient,
    title: lenient,
    summary: lenient,
    downloadCode: lenient,
    fileName: lenient,
    recognition: lenient,
    biz_custom_action_url: lenient,
    actionUrlItemList: listOf({ actionUrl: lenient }),
    richText: listOf({ type: lenient, text: lenient, downloadCode: lenient, picture: lenient, fileName: lenient }),
    chatRecord: listOf({ senderName: lenient, senderNick: lenient, msgType: lenient, content: lenient, text: lenient }),
  })
  .partial();

const quotation = z
  .object({ msgType: z.string().default('text'), content: nested(content) })
  .optional()
  .catch(undefined);

export const message = nested(
  z.object({
    msgId: id,
    msgtype: id,
    createAt: time,
    conversationId: id,
    conversationType: z.enum(['1', '2']),
    isInAtList: z.boolean().nullish(),
    senderStaffId: optional,
    senderNick: optional,
    senderCorpId: optional,
    chatbotCorpId: optional,
    sessionWebhook: optional,
    sessionWebhookExpiredTime: time.nullish(),
    text: z.object({ content: lenient, repliedMsg: quotation }).nullish(),
    content: nested(content.extend({ repliedMsg: quotation })).catch({}),
  }),
);

export const press = nested(
  z.object({
    outTrackId: id,
    userId: id,
    corpId: optional,
    spaceId: optional,
    content: nested(
      z.object({
        cardPrivateData: z.object({
          actionIds: z.array(z.string()).catch([]),
          params: z.object({ id: lenient }).catch({}),
        }),
      }),
    ),
  }),
);

export type Body = z.output<typeof content>;
export type Message = z.output<typeof message>;
export type Press = z.output<typeof press>;
