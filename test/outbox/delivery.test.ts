import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SendError } from '../../src/channels/contract.ts';
import { verbatim } from '../../src/i18n/text.ts';
import { Delivery } from '../../src/outbox/delivery.ts';
import { Outbox } from '../../src/outbox/outbox.ts';
import { Database } from '../../src/store/database.ts';
import { scratchFolder, silentLog } from '../support/util.ts';

const CHAT = { channel: 'rationed', chat: '1' };

/** A chat whose first message has been refused twice and now stands aside for others. The clock stands still. */
async function behindASuspect(limits) {
  vi.useFakeTimers({ toFake: ['Date'] });
  const db = new Database(join(scratchFolder(), 'test.db'));
  const outbox = new Outbox(db, (text) => text);
  const [sent, alarms] = [[], []];
  const carrier = {
    limits: () => ({ length: 1000, fileBytes: 0, buttons: false, progressGapMs: 0, ...limits }),
    measure: (markdown) => markdown.length,
    send: async (_address, { markdown }) => {
      if (markdown.includes('Forbidden.')) throw new SendError('hold', verbatim('Refused.'));
      return { messageId: String(sent.push(markdown)), moment: { time: 0 } };
    },
  };
  const delivery = new Delivery({
    db,
    outbox,
    log: silentLog,
    chats: { language: () => 'en' },
    alarms: { set: (_key, at) => alarms.push(at - Date.now()) },
    carrierFor: () => carrier,
    isBusy: () => false,
    onHeld: () => {},
    onFailed: () => {},
  });
  onTestFinished(() => {
    vi.useRealTimers();
    delivery.close();
    db.close();
  });
  outbox.send(CHAT, { text: 'Forbidden.' });
  for (let refusals = 0; refusals < 2; refusals++) {
    await delivery.idle();
    delivery.release(CHAT);
  }
  await delivery.idle();
  alarms.length = 0;
  return { outbox, delivery, sent, alarms };
}

test('a remark and its answer pass a message that is always refused', async () => {
  const { outbox, delivery, sent } = await behindASuspect({ sendsLeft: 10 });
  outbox.send(CHAT, { text: 'Looking.', tone: 'remark' });
  outbox.send(CHAT, { text: 'Done.' });
  await delivery.idle();
  expect(sent).toEqual(['Looking.\n\nDone.']);
});

test('a remark that is not worth a send does not keep the refused message from its next try', async () => {
  const { outbox, delivery, sent, alarms } = await behindASuspect({ sendsLeft: 2 });
  outbox.send(CHAT, { text: 'Looking.', tone: 'remark' });
  await delivery.idle();
  expect([sent, alarms]).toEqual([[], [15_000]]);
});
