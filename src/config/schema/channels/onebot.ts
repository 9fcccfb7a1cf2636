import { z } from 'zod';
import * as field from '../../fields.ts';
import { everyChannel, positive, proxy } from '../shared.ts';

const socketAddress = field.text
  .refine(
    (value) => /^wss?:\/\/[^\s#]+$/i.test(value) && URL.canParse(value),
    field.advise(
      "Give the address of the client's WebSocket server, such as ws://127.0.0.1:3001.",
      '请填写客户端 WebSocket 服务器的地址，例如 ws://127.0.0.1:3001。',
    ),
  )
  .refine(
    (value) => !/^\/(api|event)\/?$/.test(new URL(value).pathname),
    field.advise(
      'Leave out /api or /event: one connection has to carry both.',
      '请去掉末尾的 /api 或 /event：收发需要走同一个连接。',
    ),
  )
  .meta({ secrecy: 'address' satisfies field.Secrecy });

export const onebot = z.strictObject({
  ...everyChannel,
  url: socketAddress.default('ws://127.0.0.1:3001').describe("The address of the OneBot client's WebSocket server."),
  token: field.token.optional().describe("The client's access token. Required unless the client is on this machine."),
  proxy,
  sendsPerMinute: positive.default(30).describe('The most messages that one chat is sent in a minute.'),
});

export type OnebotConfig = z.output<typeof onebot>;
