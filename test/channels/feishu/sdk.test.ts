// The fake is only worth trusting if the vendor's own client takes it for Feishu.
import * as lark from '@larksuiteoapi/node-sdk';
import { expect, onTestFinished, test, vi } from 'vitest';
import { FakeFeishu, OWNER } from '../../fakes/feishu.ts';
import { eventually } from '../../support/util.ts';
import { acked } from './support.ts';

test("the vendor's SDK connects to the fake, receives a split event, sends a card and answers its press", async () => {
  // Its HTTP client would send even loopback requests to a proxy named in the environment.
  vi.stubEnv('no_proxy', '*');
  onTestFinished(() => vi.unstubAllEnvs());
  const feishu = await FakeFeishu.start();
  const logger = { error() {}, warn() {}, info() {}, debug() {}, trace() {} };
  const settings = { appId: feishu.appId, appSecret: feishu.secret, domain: feishu.url, logger };
  const heard = [];
  const eventDispatcher = new lark.EventDispatcher({ logger }).register({
    'im.message.receive_v1': ({ message }) => void heard.push(JSON.parse(message.content).text),
    'card.action.trigger': ({ operator, action }) => ({ toast: { content: `${operator.open_id} ${action.value.n}` } }),
  });
  const socket = new lark.WSClient(settings);
  onTestFinished(() => socket.close({ force: true }));
  await socket.start({ eventDispatcher });
  await eventually('a ping', () => feishu.socket.pings);

  expect((await acked(feishu.say('你好，世界', { pieces: 3 }).delivery)).ack).toBe(200);
  expect(heard).toEqual(['你好，世界']);

  const client = new lark.Client(settings);
  const button = {
    tag: 'button',
    text: { tag: 'plain_text', content: 'Go' },
    behaviors: [{ type: 'callback', value: { n: 1 } }],
  };
  const content = JSON.stringify({ schema: '2.0', config: { update_multi: true }, body: { elements: [button] } });
  const { data } = await client.im.message.create({
    params: { receive_id_type: 'open_id' },
    data: { receive_id: OWNER, msg_type: 'interactive', content },
  });
  expect(feishu.messages).toMatchObject([{ id: data.message_id }]);
  expect((await acked(feishu.press(feishu.messages[0], 'Go'))).result).toEqual({ toast: { content: `${OWNER} 1` } });
  expect((await client.event.v1.connection.get()).data).toEqual({ online_instance_cnt: 1 });
});
