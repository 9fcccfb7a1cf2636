import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { t } from '../../src/i18n/text.ts';
import { hasSendQuota, MORE_WAITING, planRemarks } from '../../src/outbox/send-quota.ts';
import { transmit } from '../../src/outbox/transmit.ts';

const LATER = 31_000;
const NEVER = Number.POSITIVE_INFINITY;
const KINDS = {
  remark: (text) => ({ message: { text, tone: 'remark' }, isFile: false }),
  report: (text) => ({ message: { text: text.padEnd(2000, '.'), tone: 'remark' }, isFile: false }),
  notice: (text) => ({ message: { text: t(text, text) }, isFile: false }),
  answer: (text) => ({ message: { text }, isFile: false }),
  card: (text) => ({
    message: { text: t(text, text), buttons: [[{ label: t('Yes', '是'), command: '/y' }]] },
    isFile: false,
  }),
  file: (text) => ({ message: { text }, isFile: true }),
};

/** Each message's id is its place from 1, and its text is its kind and id. */
const queueOf = (kinds) => kinds.map((kind, index) => ({ id: index + 1, ...KINDS[kind](`${kind}${index + 1}`) }));
const options = (limits, freeAt) => ({
  limits,
  language: 'zh',
  freeAt,
  sendsFor: (text) => Math.ceil(text.length / 1800),
});
const decide = (kinds, limits, freeAt) => planRemarks(queueOf(kinds.split(' ')), options(limits, freeAt));

describe('planRemarks', () => {
  test('a channel has a send quota when it counts sends, even at none, or pays for each', () => {
    expect([{}, { sendsLeft: 0 }, { costlySends: true }].map(hasSendQuota)).toEqual([false, true, true]);
  });

  test('the latest three remarks go as one while sends are plenty', () => {
    expect(decide('remark remark remark remark', { sendsLeft: 4 })).toEqual({
      drop: [1, 2, 3],
      rewrite: { id: 4, message: { text: 'remark2\n\nremark3\n\nremark4', tone: 'quiet' } },
    });
  });

  test('remarks wait for the gap, and for good once only the reserve is left', () => {
    expect(decide('remark remark remark remark', { sendsLeft: 9 }, LATER)).toEqual({ drop: [1], waitUntil: LATER });
    expect(decide('remark', { sendsLeft: 3 })).toEqual({ drop: [], waitUntil: NEVER });
    expect(decide('remark', { costlySends: true })).toEqual({ drop: [], waitUntil: NEVER });
  });

  test("the last remark rides along with the model's answer, with its code block closed, but not with the gateway's", () => {
    const queue = [
      ...queueOf(['remark']),
      { id: 2, ...KINDS.remark('```sh\nls') },
      { id: 3, ...KINDS.answer('Done.') },
    ];
    expect(planRemarks(queue, options({ sendsLeft: 1 }, LATER))).toEqual({
      drop: [1, 2],
      rewrite: { id: 3, message: { text: '```sh\nls\n```\n\nDone.' } },
    });
    expect(decide('remark notice', { sendsLeft: 1 })).toEqual({ drop: [1], first: 2 });
  });

  test('before a card, remarks go by themselves without waiting, or not at all', () => {
    expect(decide('remark card', { sendsLeft: 4 }, LATER).rewrite.id).toBe(1);
    expect(decide('remark remark card', { sendsLeft: 3 })).toEqual({ drop: [1, 2], first: 3 });
  });

  test('a remark that cannot be afforded before a file moves behind it', () => {
    expect(decide('remark remark file', { sendsLeft: 2 })).toEqual({ drop: [1], first: 3 });
  });

  test('a long remark goes if the reserve is left after it, else lets a card pass, and goes when no answer is coming', () => {
    expect(decide('report card', { sendsLeft: 5 }).rewrite.id).toBe(1);
    expect(decide('report card', { sendsLeft: 4 })).toEqual({ drop: [], first: 2 });
    expect(decide('report notice', { sendsLeft: 1 }).rewrite.id).toBe(1);
  });

  test('only short remarks are ever lost, no card is rewritten, and each decision is a step forward', () => {
    const kinds = fc.array(fc.constantFrom(...Object.keys(KINDS)), { maxLength: 8 });
    fc.assert(
      fc.property(
        fc.constantFrom('remark', 'report'),
        kinds,
        fc.nat(10),
        fc.constantFrom(undefined, LATER),
        (head, rest, sendsLeft, freeAt) => {
          const all = [head, ...rest];
          const { drop, rewrite, first, waitUntil } = decide(all.join(' '), { sendsLeft }, freeAt);
          for (const id of drop.filter((each) => all[each - 1] !== 'remark')) {
            expect(rewrite.message.text).toContain(`report${id}`);
          }
          if (waitUntil) expect(all.filter((kind) => kind !== 'remark' && kind !== 'report')).toEqual([]);
          else expect(rewrite ?? first).toBeTruthy();
          if (rewrite) expect(['remark', 'report', 'answer']).toContain(all[rewrite.id - 1]);
        },
      ),
    );
  });
});

describe('the last send', () => {
  /** Takes one step with one send left. Returns what was sent, and what became of the row. */
  async function lastSend({ message, isFile }, { othersWait = false, busy = false, length = 200 } = {}) {
    const outcome = { sent: [], row: 'waiting' };
    const carrier = {
      limits: () => ({ length, fileBytes: 100, buttons: false, sendsLeft: 1, progressGapMs: 0 }),
      measure: (markdown) => markdown.length,
      send: async (_address, part) => outcome.sent.push(part.markdown ?? part.name),
    };
    const queue = {
      hasWaiting: () => othersWait,
      sent: () => Object.assign(outcome, { row: 'sent' }),
      sentSome: () => Object.assign(outcome, { row: 'begun' }),
    };
    const row = { id: 1, revision: 0, createdAt: 0, message, file: isFile ? Buffer.from('x') : undefined };
    await transmit(row, carrier, queue, { language: 'en', moreIsComing: () => busy });
    return outcome;
  }

  test('carries no note when nothing else waits', async () => {
    expect(await lastSend(KINDS.answer('Done.'))).toEqual({ sent: ['Done.'], row: 'sent' });
  });

  test('says how to get the rest of its own message, within the length, or the next one', async () => {
    const { sent, row } = await lastSend(KINDS.answer('word '.repeat(100)));
    expect([sent.length, row]).toEqual([1, 'begun']);
    expect(sent[0].endsWith(MORE_WAITING.en) && sent[0].length <= 200).toBe(true);
    expect((await lastSend(KINDS.answer('Done.'), { othersWait: true })).sent).toEqual([`Done.\n\n${MORE_WAITING.en}`]);
  });

  test('goes to the note alone in place of a file that has more behind it', async () => {
    expect(await lastSend(KINDS.file('a.pdf'), { othersWait: true })).toEqual({
      sent: [MORE_WAITING.en],
      row: 'waiting',
    });
  });

  test('says so too while the turn is still at work', async () => {
    expect((await lastSend(KINDS.file('a.pdf'), { busy: true })).sent).toEqual([MORE_WAITING.en]);
  });

  test('leaves a card as it is, since its answer fetches the rest', async () => {
    expect(await lastSend(KINDS.card('Run?'), { othersWait: true })).toEqual({
      sent: ['Run?\n\n`/y` Yes'],
      row: 'sent',
    });
  });
});
