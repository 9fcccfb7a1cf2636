import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SendError } from '../../src/channels/contract.ts';
import { verbatim } from '../../src/i18n/text.ts';
import { Delivery } from '../../src/outbox/delivery.ts';
import { Outbox } from '../../src/outbox/outbox.ts';
import { Database } from '../../src/store/database.ts';
import { scratchFolder, silentLog } from '../support/util.ts';

const CHAT = { channel: 'rationed', chat: '1' };

/** A chat that cannot edit, where `refusal` says what a send fails with. The clock stands still. */
function chat(limits, refusal = () => undefined) {
  vi.useFakeTimers({ toFake: ['Date'] });
  const db = new Database(join(scratchFolder(), 'test.db'));
  const outbox = new Outbox(db, (text) => text);
  const [sent, alarms] = [[], []];
  const carrier = {
    limits: () => ({ length: 1000, fileBytes: 0, buttons: false, progressGapMs: 0, ...limits }),
    measure: (markdown) => markdown.length,
    send: async (_address, { markdown }) => {
      const error = refusal(markdown);
      if (error) throw error;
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
  return { db, outbox, delivery, sent, alarms };
}

/** A chat whose first message has been refused twice and now stands aside for others. */
async function behindASuspect(limits) {
  const { outbox, delivery, sent, alarms } = chat(
    limits,
    (markdown) => markdown.includes('Forbidden.') && new SendError('hold', verbatim('Refused.')),
  );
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

test('a checklist that cannot be edited never goes backwards, nor costs the model its last remark', async () => {
  const { outbox, delivery, sent } = chat({ sendsLeft: 10, progressGapMs: 15_000 });
  const steps = (count) => () =>
    outbox.put('list', CHAT, { text: verbatim(count), tone: 'progress', brief: verbatim(count) });
  const says = (text, tone) => () => outbox.send(CHAT, { text, tone });
  for (const step of [says('Hello.'), steps('0/3'), says('It is 42.', 'remark'), steps('3/3'), says('Done.')]) {
    step();
    await delivery.idle();
  }
  expect(sent).toEqual(['Hello.', 'It is 42.\n\n3/3\n\nDone.']);
});

const lost = (mayHaveArrived) => Object.assign(new SendError('retry', verbatim('No answer.')), { mayHaveArrived });

test('a send that breaks the link each time is not repeated at every return of the channel', async () => {
  const refusal = vi.fn(() => lost(true));
  const { outbox, delivery, sent } = chat({}, refusal);
  outbox.send(CHAT, { text: 'Done.' });
  for (let returns = 0; returns < 20; returns++) {
    await delivery.idle();
    vi.setSystemTime(Date.now() + 60_000);
    delivery.releaseChannel(CHAT.channel);
  }
  expect(refusal).toHaveBeenCalledTimes(6);
  refusal.mockReturnValue(undefined);
  delivery.release(CHAT);
  await delivery.idle();
  vi.setSystemTime(Date.now() + 60_000);
  delivery.wake(CHAT);
  await delivery.idle();
  expect(sent).toEqual(['Done.']);
});

test('a send that is cut off three times in a row goes a minute later, though nobody writes', async () => {
  const failures = [true, true, true].map(lost);
  const { outbox, delivery, sent, alarms } = chat({}, () => failures.shift());
  outbox.send(CHAT, { text: 'Done.' });
  for (let waits = 0; waits < 3; waits++) {
    await delivery.idle();
    vi.setSystemTime(Date.now() + alarms.at(-1));
    delivery.wake(CHAT);
  }
  await delivery.idle();
  expect([alarms, sent]).toEqual([[500, 1000, 60_000], ['Done.']]);
});

test('a long outage whose last try is in doubt ends with the reply delivered', async () => {
  const failures = [...Array(8).fill(false), true].map(lost);
  const { outbox, delivery, sent } = chat({}, () => failures.shift());
  outbox.send(CHAT, { text: 'Done.' });
  for (let minutes = 0; minutes < 12; minutes++) {
    await delivery.idle();
    vi.setSystemTime(Date.now() + 60_000);
    delivery.wake(CHAT);
  }
  expect(sent).toEqual(['Done.']);
});

test('a refusal that limits its tries is given up after them, and the next message goes', async () => {
  const refusal = Object.assign(new SendError('retry', verbatim('No.')), { maxTries: 3 });
  const { outbox, delivery, sent } = chat({}, (markdown) => markdown === 'First.' && refusal);
  const first = outbox.send(CHAT, { text: 'First.' });
  outbox.send(CHAT, { text: 'Second.' });
  for (let tries = 0; tries < 3; tries++) {
    expect(outbox.statusOf(first).state).toBe('pending');
    vi.setSystemTime(Date.now() + 60_000);
    delivery.wake(CHAT);
    await delivery.idle();
  }
  expect([outbox.statusOf(first).state, sent]).toEqual(['failed', ['Second.']]);
});

test('a message that is revised while it is flushed to the disk goes out as revised', async () => {
  const { db, outbox, delivery, sent } = chat({});
  vi.spyOn(db, 'durable').mockImplementationOnce(async () => outbox.revise('note', { text: 'Second.' }));
  outbox.send(CHAT, { text: 'First.' }, { key: 'note' });
  await delivery.idle();
  expect(sent).toEqual(['Second.']);
});
