// What each platform's group robot refuses. `judge` returns `{ code, message }` or the accepted `{ text, mentions }`.
import { createHmac } from 'node:crypto';

const HOUR = 3_600_000;

const refuse = (code, message) => ({ code, message });
const isBlank = (text) => typeof text !== 'string' || text.trim() === '';
const captured = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const isFresh = (ms) => Math.abs(Date.now() - ms) <= HOUR;
const acceptedWithin = (robot, ms) => robot.acceptedAt.filter((time) => Date.now() - time < ms).length;
const errcodeReply = (errcode, errmsg) => ({ errcode, errmsg });

/** The texts of a card in reading order, each with whether the platform reads tags in it. */
function cardTexts(node) {
  if (typeof node !== 'object' || node === null) return [];
  if (typeof node.content === 'string') return [{ text: node.content, live: node.tag !== 'plain_text' }];
  return Object.values(node).flatMap(cardTexts);
}

const feishu = {
  pathOf: (token) => `/open-apis/bot/v2/hook/${token}`,
  reply: (code, msg) => (code ? { code, msg, data: {} } : { code, msg, data: {}, StatusCode: 0, StatusMessage: msg }),
  judge(robot, { url, json, bytes }) {
    if (url.pathname !== feishu.pathOf(robot.token))
      return refuse(19001, 'param invalid: incoming webhook access token');
    if (!json || bytes > 20_000) return refuse(9499, 'Bad Request');
    if (robot.secret) {
      const expected = createHmac('sha256', `${json.timestamp}\n${robot.secret}`).update('').digest('base64');
      if (typeof json.timestamp !== 'string' || json.sign !== expected || !isFresh(json.timestamp * 1000)) {
        return refuse(19021, 'sign match fail or timestamp is not within one hour from current time');
      }
    }
    const pieces = {
      text: [{ text: json.content?.text, live: true }],
      interactive: cardTexts([json.card?.header, json.card?.elements]),
    }[json.msg_type];
    if (!pieces?.length || pieces.some((piece) => isBlank(piece.text))) return refuse(9499, 'Bad Request');
    const text = pieces.map((piece) => piece.text).join('\n');
    if (robot.keyword && !text.includes(robot.keyword)) return refuse(19024, 'Key Words Not Found');
    if (acceptedWithin(robot, 1000) >= 5 || acceptedWithin(robot, 60_000) >= 100) {
      return refuse(11232, 'frequency limited');
    }
    const live = pieces.filter((piece) => piece.live);
    return { text, mentions: live.flatMap((piece) => captured(piece.text, /<at\s+(?:user_)?id\s*=\s*"?([^">\s]+)/gi)) };
  },
};

const dingtalk = {
  pathOf: (token) => `/robot/send?access_token=${token}`,
  reply: errcodeReply,
  judge(robot, { url, json, bytes, isJsonType }) {
    const query = url.searchParams;
    if (url.pathname !== '/robot/send' || query.get('access_token') !== robot.token) {
      return refuse(400101, 'access_token is not exist');
    }
    if (!isJsonType) return refuse(43004, 'invalid Content-Type');
    if (!json) return refuse(40035, 'missing json');
    if (bytes > 20_000) return refuse(460101, 'message too long');
    if (robot.secret) {
      const timestamp = query.get('timestamp');
      const expected = createHmac('sha256', robot.secret).update(`${timestamp}\n${robot.secret}`).digest('base64');
      if (!isFresh(Number(timestamp))) return refuse(310000, 'invalid timestamp');
      // Compared as sent, so that a signature which is unencoded or encoded twice fails.
      if (/[?&]sign=([^&]*)/.exec(url.search)?.[1] !== encodeURIComponent(expected)) {
        return refuse(310000, 'sign not match');
      }
    }
    const text = { text: json.text?.content, markdown: json.markdown?.title && json.markdown.text }[json.msgtype];
    if (isBlank(text)) return refuse(400105, 'unsupported msgtype or empty content');
    if (robot.keyword && !text.includes(robot.keyword)) return refuse(310000, 'keywords not in content');
    if (Date.now() >= robot.lockedUntil && acceptedWithin(robot, 60_000) >= 20)
      robot.lockedUntil = Date.now() + 600_000;
    if (Date.now() < robot.lockedUntil) return refuse(410100, 'send too fast');
    const { isAtAll, atMobiles = [], atUserIds = [] } = json.at ?? {};
    return { text, mentions: [...(isAtAll ? ['all'] : []), ...atMobiles, ...atUserIds] };
  },
};

const wecom = {
  pathOf: (token) => `/cgi-bin/webhook/send?key=${token}`,
  reply: errcodeReply,
  judge(robot, { url, json }) {
    if (url.pathname + url.search !== wecom.pathOf(robot.token)) return refuse(93000, 'invalid webhook url');
    const type = json?.msgtype;
    const limit = { text: 2048, markdown: 4096, markdown_v2: 4096 }[type];
    if (!limit) return refuse(40008, 'invalid message type');
    const { content: text, mentioned_list = [], mentioned_mobile_list = [] } = json[type] ?? {};
    if (isBlank(text)) return refuse(44004, 'empty content');
    if (Buffer.byteLength(text) > limit) return refuse(40058, `${type}.content exceed max length ${limit}`);
    if (acceptedWithin(robot, 60_000) >= 20) return refuse(45009, 'api freq out of limit');
    const inText = type === 'markdown_v2' ? [] : captured(text, /<\s*@([^>]+)>/g);
    return { text, mentions: [...mentioned_list, ...mentioned_mobile_list, ...inText] };
  },
};

export const RULES = { feishu, dingtalk, wecom };
