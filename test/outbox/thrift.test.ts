import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { t } from '../../src/i18n/text.ts';
import { economise, isRationed, MORE_WAITING } from '../../src/outbox/thrift.ts';
import { transmit } from '../../src/outbox/transmit.ts';

const NOW = 1000;
const LATER = 31_000;
const NEVER = Number.POSITIVE_INFINITY;
const KINDS = {
  remark: (text) => ({ message: { text, tone: 'remark' }, isFile: false }),
  answer: (text) => ({ message: { text }, isFile: false }),
  card: (text) => ({
    message: { text: t(text, text), buttons: [[{ label: t('Yes', '是'), command: '/y' }]] },
    isFile: false,
  }),
  file: (text) => ({ message: { text }, isFile: true }),
};

/** Each message's id is its place from 1, and its text is its kind and id. */
const queueOf = (kinds) => kinds.map((kind, index) => ({ id: index + 1, ...KINDS[kind](`${kind}${index + 1}`) }));
const decide = (kinds, limits, freeAt = NOW) => economise(queueOf(kinds.split(' ')), limits, 'en', freeAt, NOW);

describe('economise', () => {
  test('a channel is rationed when it counts sends, even at none, or pays for each', () => {
    expect([{}, { sendsLeft: 0 }, { frugal: true }].map(isRationed)).toEqual([false, true, true]);
  });

  test('a long remark never goes by itself, and an open code block in one does not swallow the answer', () => {
    const queue = [{ id: 1, ...KINDS.remark(`\`\`\`sh\n${'x'.repeat(9000)}`) }];
    expect(economise(queue, { sendsLeft: 10 }, 'en', NOW, NOW)).toEqual({ drop: [], waitUntil: NEVER });
    const { rewrite } = economise([...queue, { id: 2, ...KINDS.answer('Done.') }], { sendsLeft: 10 }, 'en', NOW, NOW);
    expect(rewrite.message.text).toMatch(/x\n```\n\nDone\.$/);
  });

  test('the latest three remarks go as one while sends are plenty', () => {
    expect(decide('remark remark remark remark', { sendsLeft: 4 })).toEqual({
      drop: [1, 2, 3],
      rewrite: { id: 4, message: { text: 'remark2\n\nremark3\n\nremark4', tone: 'remark' } },
    });
  });

  test('remarks wait for the gap, and for good once only the reserve is left', () => {
    expect(decide('remark remark remark remark', { sendsLeft: 9 }, LATER)).toEqual({ drop: [1], waitUntil: LATER });
    expect(decide('remark', { sendsLeft: 3 })).toEqual({ drop: [], waitUntil: NEVER });
    expect(decide('remark', { frugal: true })).toEqual({ drop: [], waitUntil: NEVER });
  });

  test('the last remark rides along with an answer, in the language of the chat', () => {
    const queue = [...queueOf(['remark', 'remark']), { id: 3, ...KINDS.answer(t('Done', '完成')) }];
    expect(economise(queue, { sendsLeft: 1 }, 'zh', LATER, NOW)).toEqual({
      drop: [1, 2],
      rewrite: { id: 3, message: { text: 'remark2\n\n完成' } },
    });
  });

  test('before a card, remarks go by themselves without waiting, or not at all', () => {
    expect(decide('remark card', { sendsLeft: 4 }, LATER).rewrite.id).toBe(1);
    expect(decide('remark remark card', { sendsLeft: 3 })).toEqual({ drop: [1, 2] });
  });

  test('a remark that cannot be afforded before a file moves behind it', () => {
    expect(decide('remark remark file', { sendsLeft: 2 })).toEqual({ drop: [1], postpone: { id: 2, behind: 3 } });
  });

  test('only remarks are ever dropped or kept waiting, no card is rewritten, and the reserve is never spent', () => {
    const kinds = fc.array(fc.constantFrom(...Object.keys(KINDS)), { maxLength: 8 });
    fc.assert(
      fc.property(kinds, fc.nat(10), fc.constantFrom(NOW, LATER), (rest, sendsLeft, freeAt) => {
        const all = ['remark', ...rest];
        const { drop, rewrite, waitUntil } = decide(all.join(' '), { sendsLeft }, freeAt);
        expect(drop.filter((id) => all[id - 1] !== 'remark')).toEqual([]);
        if (waitUntil) expect(new Set(all)).toEqual(new Set(['remark']));
        else expect(rewrite ?? drop[0] ?? all[1] === 'file').toBeTruthy();
        if (!rewrite) return;
        expect(sendsLeft > 3 ? ['remark', 'answer'] : ['answer']).toContain(all[rewrite.id - 1]);
        expect(rewrite.message.text.endsWith(all[rewrite.id - 1] + rewrite.id)).toBe(true);
      }),
    );
  });
});

describe('the last send', () => {
  /** Takes one step with one send left. Returns what was sent, and what became of the row. */
  async function lastSend({ message, isFile }, { othersWait = false, length = 200 } = {}) {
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
    await transmit(row, carrier, queue, 'en');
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

  test('leaves a card as it is, since its answer fetches the rest', async () => {
    expect(await lastSend(KINDS.card('Run?'), { othersWait: true })).toEqual({
      sent: ['Run?\n\n`/y` Yes'],
      row: 'sent',
    });
  });
});
