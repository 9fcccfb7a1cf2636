// A Telegram that answers at once and refuses nothing. The strict one, for correctness, is in test/fakes.
import { parseBody, replyJson, serve } from './serve.mjs';

const BOT = { id: 1, is_bot: true, first_name: 'Bench', username: 'bench_bot' };
const MAX_UPDATES = 100;

export async function startTelegram() {
  const awaited = new Set();
  const photos = [];
  let updates = [];
  let lastId = 0;
  let openPoll;
  let onPoll;
  let onButtons;
  const firstPoll = new Promise((resolve) => {
    onPoll = resolve;
  });

  const succeed = (response, result) => replyJson(response, { ok: true, result });
  const message = (from, chatId, text) => ({
    message_id: ++lastId,
    date: Math.floor(Date.now() / 1000),
    from,
    chat: { id: Number(chatId), type: 'private' },
    text,
  });

  function answerPoll() {
    if (!openPoll) return;
    succeed(openPoll, updates.slice(0, MAX_UPDATES));
    openPoll = undefined;
  }

  function getUpdates({ offset = 0, timeout = 0 }, response) {
    onPoll(performance.now());
    updates = updates.filter((update) => update.update_id >= offset);
    openPoll = response;
    if (updates.length > 0 || timeout === 0) answerPoll();
  }

  function sendMessage({ chat_id, text = '', disable_notification, reply_markup }, response) {
    const now = performance.now();
    succeed(response, message(BOT, chat_id, text));
    if (reply_markup) onButtons?.(reply_markup.inline_keyboard.flat());
    // A silent message is a preview. The reply is the one that rings the phone.
    if (disable_notification) return;
    for (const reply of awaited) {
      if ((chat_id && reply.chatId !== Number(chat_id)) || !text.includes(reply.words)) continue;
      awaited.delete(reply);
      reply.resolve(now);
    }
  }

  const server = await serve((url, body, response) => {
    const method = url.pathname.split('/').at(-1);
    if (method === 'getUpdates') getUpdates(parseBody(body), response);
    else if (method === 'sendMessage') sendMessage(parseBody(body), response);
    else if (/^send(RichMessage|Document|Photo)$/.test(method))
      sendMessage({ ...parseBody(body), text: String(body) }, response);
    else if (method === 'getFile') succeed(response, { file_path: `photos/${parseBody(body).file_id}.jpg` });
    else if (url.pathname.startsWith('/file/')) response.end(photos[Number.parseInt(method, 10)]);
    else succeed(response, method === 'getMe' ? BOT : true);
  });

  return {
    ...server,
    /** Resolves with the time of the first `getUpdates`. */
    firstPoll,
    /** Hands over all of `[{ chatId, text, photo }]` at once. A photo is a JPEG's bytes, with the text as its caption. */
    deliver(messages) {
      for (const { chatId, text, photo } of messages) {
        const sent = message({ id: chatId, is_bot: false, first_name: 'Owner', language_code: 'en' }, chatId, text);
        if (photo) {
          const id = String(photos.push(photo) - 1);
          const size = { file_id: id, file_unique_id: id, width: 1600, height: 1200, file_size: photo.length };
          Object.assign(sent, { text: undefined, caption: text, photo: [size] });
        }
        updates.push({ update_id: sent.message_id, message: sent });
      }
      answerPoll();
    },
    /** `listener` is given the buttons of each message that has any. */
    onButtons(listener) {
      onButtons = listener;
    },
    /** Resolves with the time at which the chat gets a reply that holds `words`. */
    replyTo: (chatId, words) => new Promise((resolve) => awaited.add({ chatId, words, resolve })),
  };
}
