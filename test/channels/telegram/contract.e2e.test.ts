import { FakeTelegram } from '../../fakes/telegram.ts';
import { eventually } from '../../support/util.ts';
import { keepsTheChannelContract } from '../contract.ts';

const [OWNER, STRANGER] = [1001, 2002];

keepsTheChannelContract('Telegram', async () => {
  const telegram = await FakeTelegram.start();
  const sockets = new Set();
  const serve = telegram.serve.bind(telegram);
  telegram.serve = (request, ...rest) => {
    sockets.add(request.socket);
    return serve(request, ...rest);
  };
  return {
    channel: 'telegram',
    config: { token: telegram.token, apiRoot: telegram.url, allowFrom: [OWNER] },
    connections: () => Number(telegram.updates.polling),
    say: (text, { stranger, file } = {}) => telegram.say(text, { from: stranger ? STRANGER : OWNER, document: file }),
    sayUnreadable: () => telegram.say(undefined, { extra: { hologram: { file_id: 'h' } } }),
    repeat: (message) => telegram.redeliver(message),
    messages: () => telegram.messages.filter(({ chat }) => chat === OWNER),
    approve: (card, { stranger } = {}) => telegram.press(card, /Approve|批准/, { from: stranger ? STRANGER : OWNER }),
    drop: async () => {
      for (const socket of sockets) socket.destroy();
      await eventually('the poll to end', () => !telegram.updates.polling);
    },
  };
});
