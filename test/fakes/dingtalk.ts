// A strict DingTalk on loopback, with a clock of its own. A refusal that a test does not take fails it.
import { randomUUID } from 'node:crypto';
import { expect, onTestFinished } from 'vitest';
import { eventually, listen, replyJson } from '../support/util.ts';
import { must, parsed, Refusal, readApiMessage, readCard, readWebhookMessage } from './dingtalk-rules.ts';
import { FakeStream } from './dingtalk-stream.ts';

export const [OWNER, STRANGER, COLLEAGUE] = ['owner01', 'stranger02', 'colleague03'];
export const GROUP = 'cidTeam+a/b==';
export const TEMPLATE = 'approval.schema';
export const MESSAGES = '/v1.0/im/bot/messages/get';
export const PRESSES = '/v1.0/card/instances/callback';

const CORP = 'dingcorp';
/** Nobody reads a message and answers it faster than this. */
const WRITING_MS = 1500;
const WEBHOOK_MS = 90 * 60_000;

export class FakeDingtalk {
  appId = 'dingapp';
  secret = `secret-${randomUUID()}`;
  /** How far its clock is ahead of this machine's. */
  aheadMs = 0;
  messages = [];
  /** The path of every request. */
  calls = [];
  refusals = [];
  tokens = new Set();
  webhooks = new Map();
  /** The ids of the messages that have the robot's reaction. */
  reactions = new Set();
  #conversations = new Map();
  #files = new Map();
  #media = new Map();
  #scripted = [];
  #presses = 0;

  static async start() {
    const fake = new FakeDingtalk();
    const { server, url } = await listen((...exchange) => fake.#serve(...exchange));
    fake.url = url;
    /** The address by which it names itself. */
    fake.root = url;
    fake.stream = new FakeStream(server, fake.now, (what) => fake.refusals.push(what));
    onTestFinished(() => {
      expect(fake.refusals).toEqual([]);
      expect(fake.messages.flatMap(({ live = [], at }) => (at ? [at] : live))).toEqual([]);
    });
    return fake;
  }

  now = () => Date.now() + this.aheadMs;

  get config() {
    return { appId: this.appId, secret: this.secret, apiRoot: this.root, allowFrom: [OWNER] };
  }

  takeRefusals() {
    return this.refusals.splice(0);
  }

  /** The next request to a path that holds `path` gets this answer. With no `body` it is served as usual. */
  next(path, status?, body?) {
    this.#scripted.push({ path, status, body });
  }

  /** Returns the code by which it can be downloaded. */
  keep(data) {
    const code = randomUUID();
    this.#files.set(code, data);
    return code;
  }

  /** A message as it is written now, which `deliver` pushes. Other options replace its fields. */
  write(text, { from = OWNER, group, file, ...fields } = {}) {
    this.aheadMs += WRITING_MS;
    const session = randomUUID();
    this.webhooks.set(session, { chat: group ?? from, until: this.now() + WEBHOOK_MS });
    return {
      msgId: `msg${randomUUID()}`,
      ...(file
        ? { msgtype: 'file', content: { fileName: file.name, downloadCode: this.keep(file.data) } }
        : { msgtype: 'text', text: text === undefined ? undefined : { content: ` ${text}` } }),
      conversationId: group ?? `cid${from}`,
      conversationType: group ? '2' : '1',
      ...(group && { conversationTitle: 'Team', isInAtList: true }),
      senderStaffId: from,
      senderId: `$:LWCP_v1:$${from}`,
      senderNick: `Nick of ${from}`,
      senderCorpId: CORP,
      chatbotCorpId: CORP,
      robotCode: this.appId,
      createAt: this.now(),
      sessionWebhook: `${this.root}/robot/sendBySession?session=${session}`,
      sessionWebhookExpiredTime: this.now() + WEBHOOK_MS,
      ...fields,
    };
  }

  /** Resolves once it is acknowledged. */
  async deliver(body, topic = MESSAGES) {
    this.#conversations.set(body?.msgId, body?.conversationId);
    const id = this.stream.push(topic, body);
    await eventually('an acknowledgement', () => this.stream.acks.has(id));
    return body;
  }

  say(text, options?) {
    return this.deliver(this.write(text, options));
  }

  tap(card, label, { from = OWNER, corpId = CORP } = {}) {
    const { types, presses } = card.buttons.find((button) => label.test(button.label));
    const group = card.chat === GROUP ? GROUP : undefined;
    if (types) return this.say(types, { from, group });
    // DingTalk names the button in either of two ways, so the presses take turns.
    const named =
      this.#presses++ % 2 === 0
        ? { actionIds: ['single_button_node_ocl1'], params: { id: presses } }
        : { actionIds: [presses], params: {} };
    const content = JSON.stringify({ cardPrivateData: named });
    const spaceId = group ?? `cid${from}`;
    return this.deliver({ outTrackId: card.outTrackId, userId: from, corpId, spaceId, content }, PRESSES);
  }

  sees(text) {
    return eventually(`the robot to say ${text}`, () => this.messages.find((each) => each.text?.includes(text)));
  }

  card(text) {
    const isIt = (each) => each.buttons?.length > 0 && each.text.includes(text);
    return eventually(`a card with ${text}`, () => this.messages.find(isIt));
  }

  async #serve(request, bytes, response) {
    const { pathname, searchParams } = new URL(request.url, this.url);
    const reply = (status, body) => replyJson(response, status, body, { date: new Date(this.now()).toUTCString() });
    this.calls.push(pathname);
    const index = this.#scripted.findIndex(({ path }) => pathname.includes(path));
    const [scripted] = index < 0 ? [] : this.#scripted.splice(index, 1);
    if (scripted?.body) return reply(scripted.status, scripted.body);
    if (pathname.startsWith('/files/')) return response.end(this.#files.get(pathname.slice('/files/'.length)));
    try {
      if (pathname === '/robot/sendBySession') reply(200, this.#webhook(request, searchParams, bytes));
      else if (pathname === '/media/upload') reply(200, await this.#upload(request, searchParams, bytes));
      else reply(200, this.#api(`${request.method} ${pathname}`, request.headers, parsed(String(bytes))));
    } catch (error) {
      const { code, status } = error instanceof Refusal ? error : new Refusal(String(error));
      this.refusals.push(code);
      reply(status, status === 200 ? { errcode: code, errmsg: 'refused' } : { code, message: 'refused' });
    }
  }

  #webhook({ headers }, query, bytes) {
    const session = this.webhooks.get(query.get('session'));
    must(session && this.now() < session.until, 300001);
    must(headers['content-type']?.startsWith('application/json'), 43004);
    const { chat } = session;
    const recent = this.messages.filter((each) => each.chat === chat && each.sentAt > this.now() - 60_000);
    must(recent.length < 20, 410100);
    this.messages.push({ ...readWebhookMessage(bytes), chat, by: 'webhook', sentAt: this.now() });
    return { errcode: 0, errmsg: 'ok' };
  }

  async #upload({ headers }, query, bytes) {
    must(this.tokens.has(query.get('access_token')), 40014);
    const type = query.get('type');
    const form = await new Response(bytes, { headers: { 'content-type': headers['content-type'] } }).formData();
    const file = form.get('media');
    must(file?.name && ['image', 'file', 'voice'].includes(type), 40004);
    must(type !== 'image' || /\.(jpg|png|gif|bmp)$/.test(file.name), 40005);
    must(file.size <= 20 * 1024 * 1024, 40006);
    const media_id = `@${randomUUID()}`;
    this.#media.set(media_id, { type, data: Buffer.from(await file.arrayBuffer()) });
    return { errcode: 0, errmsg: 'ok', media_id };
  }

  #api(call, headers, body) {
    if (call === 'POST /v1.0/gateway/connections/open') {
      must(headers.accept === 'application/json', 'wouldAnswerInXml');
      must(body.clientId === this.appId && body.clientSecret === this.secret, 'authFailed', 401);
      return { endpoint: `${this.root.replace('http', 'ws')}/connect`, ticket: this.stream.ticket(body.subscriptions) };
    }
    if (call === 'POST /v1.0/oauth2/accessToken') {
      must(body.appKey === this.appId && body.appSecret === this.secret, 'invalidClientIdOrSecret');
      const accessToken = randomUUID();
      this.tokens.add(accessToken);
      return { accessToken, expireIn: 7200 };
    }
    must(this.tokens.has(headers['x-acs-dingtalk-access-token']), 'InvalidAuthentication');
    if (call.includes('/v1.0/card/')) return this.#card(call, body);
    must(body.robotCode === this.appId, 'invalidParameter.robotCode.empty');
    if (call === 'POST /v1.0/robot/messageFiles/download') {
      must(this.#files.has(body.downloadCode), 'invalidParameter.downloadCode.invalid');
      return { downloadUrl: `${this.root}/files/${body.downloadCode}` };
    }
    if (/^POST \/v1.0\/robot\/emotion\/(reply|recall)$/.test(call)) {
      must(body.openConversationId === this.#conversations.get(body.openMsgId), 'invalidParameter.openConversationId');
      must(body.emotionType === 2 && body.textEmotion?.emotionName === body.emotionName, 'invalidParameter.emotion');
      this.reactions[call.endsWith('reply') ? 'add' : 'delete'](body.openMsgId);
      return { success: true };
    }
    if (call === 'POST /v1.0/robot/groupMessages/send') {
      must(body.openConversationId === GROUP, 'invalidParameter.openConversationId.invalid');
    } else {
      must(call === 'POST /v1.0/robot/oToMessages/batchSend', 'InvalidAction.NotFound', 404);
      must(body.userIds?.length, 'invalidParameter.userIds.empty');
      must([OWNER, STRANGER, COLLEAGUE].includes(body.userIds[0]), 'staffId.notExisted');
    }
    const chat = body.openConversationId ?? body.userIds[0];
    this.messages.push({ ...readApiMessage(body, this.#media), chat, by: 'api' });
    return { processQueryKey: randomUUID(), invalidStaffIdList: [], flowControlledStaffIdList: [] };
  }

  #card(call, { outTrackId, cardData, ...body }) {
    if (call === 'PUT /v1.0/card/instances') {
      const card = this.messages.find((each) => each.outTrackId === outTrackId);
      must(card, 'param.cardNotExist');
      Object.assign(card, readCard(cardData));
      return { success: true, result: true };
    }
    must(call === 'POST /v1.0/card/instances/createAndDeliver', 'InvalidAction.NotFound', 404);
    must(body.cardTemplateId === TEMPLATE, 'param.templateNotExist');
    must(outTrackId && body.callbackType === 'STREAM', 'param.invalid');
    const [, space, chat] = /^dtv1\.card\/\/IM_(ROBOT|GROUP)\.(.+)$/.exec(body.openSpaceId);
    const toGroup = chat === GROUP && body.imGroupOpenSpaceModel && body.imGroupOpenDeliverModel.robotCode;
    const toPerson = chat !== GROUP && body.imRobotOpenSpaceModel && body.imRobotOpenDeliverModel.spaceType;
    must(space === 'GROUP' ? toGroup : toPerson, 'param.spaceDeliverModelEmpty');
    this.messages.push({ ...readCard(cardData), chat, outTrackId, by: 'api' });
    return { success: true, result: { outTrackId, deliverResults: [{ success: true }] } };
  }
}
