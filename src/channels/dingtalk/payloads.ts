// The shapes of DingTalk's pushes, as far as they are read.
import { z } from 'zod';
import { parseJson } from '../../system/json.ts';

const optional = z.string().nullish();

const content = z.object({
  text: optional,
  downloadCode: optional,
  fileName: optional,
  recognition: optional,
  richText: z.array(z.object({ text: optional, downloadCode: optional })).nullish(),
});

const id = z.string().min(1);
const time = z.union([z.number(), z.string().regex(/^\d+$/).transform(Number)]);
const nested = <Value>(shape: z.ZodType<Value>): z.ZodType<Value> =>
  z.preprocess((value) => (typeof value === 'string' ? parseJson(value) : value), shape);
/** The format of a quotation is not documented, so an invalid one is dropped and its message is kept. */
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
    text: z.object({ content: z.string(), repliedMsg: quotation }).nullish(),
    content: nested(content).catch({}),
  }),
);

export const press = nested(
  z.object({
    outTrackId: id,
    userId: id,
    corpId: optional,
    spaceId: optional,
    content: nested(z.object({ cardPrivateData: z.object({ actionIds: z.tuple([id], z.string()) }) })),
  }),
);

export type Body = z.output<typeof content>;
export type Message = z.output<typeof message>;
export type Press = z.output<typeof press>;
