import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cameAfter, isCasual, parseAnswer } from '../../src/approval/answers.ts';
import { offers } from '../../src/approval/card.ts';

const cardWith = (form, editor) => ({ content: { form }, editor, sessionId: 1, about: { kind: 'call' } });
const approval = cardWith({ kind: 'approval' });
const meaning = (text, card = approval, from = {}) =>
  parseAnswer(card, text, { personId: 'owner', sessionId: 1, ...from });

test.each([
  ['approve', ['y', 'Y', 'yes', 'YES!', 'Ok.', ' ok ', 'ｏｋ', 'allow', '批准', '同意。', '可以！', '允许', '好的～']],
  ['always', ['always', 'Always allow', '总是允许', '本会话总是允许。']],
  ['deny', ['n', 'No.', '拒绝', '不同意', '不可以！']],
  [undefined, ['ok?', '可以？', '可以吗', 'yes, but use staging', 'not ok', 'y\nn', '"yes"', '1', '', '。', '继续']],
])('the words for %s', (kind, texts) => {
  for (const text of texts) expect.soft(meaning(text)?.kind, text).toBe(kind);
});

test("only a button's own word is explicit", () => {
  const casual = (card, texts, sessionId = 1) => texts.filter((text) => isCasual(card, text, { sessionId }));
  const everyday = ['OK', 'y', 'yes!', '好的。', '可以', '同意', 'no', '不要', 'always', 'allow'];
  expect(casual(approval, [...everyday, 'Approve', '批准', 'deny', '拒绝！', '总是允许', 'deny: not now'])).toEqual(
    everyday,
  );
  expect(casual(cardWith({ kind: 'confirm' }), ['继续', 'approve'])).toEqual(['继续']);
  const question = cardWith({ kind: 'question', choices: ['Red', 'Blue'] });
  expect(casual(question, ['２', 'yes', 'Red', 'Green'])).toEqual(['２', 'yes']);
  expect(casual(question, ['Red'], 2)).toEqual(['Red']);
});

test("a button's label counts only on a card that has that button", () => {
  const [site, tool] = [{ kind: 'site' }, { kind: 'tool' }].map((always) => cardWith({ kind: 'approval', always }));
  expect(['允许此网站', 'Allow this site', 'allow this folder'].map((text) => meaning(text, site)?.kind)).toEqual([
    'always',
    'always',
    undefined,
  ]);
  expect(meaning('允许此网站', tool)).toBeUndefined();
  expect(meaning('拒绝', cardWith({ kind: 'question', choices: [] }))).toEqual({ kind: 'deny' });
  expect(isCasual({ ...cardWith({ kind: 'confirm' }), about: { kind: 'limit' } }, 'continue', { sessionId: 1 })).toBe(
    false,
  );
});

test('a typed denial may carry its reason', () => {
  expect(meaning('拒绝，先备份')).toEqual({ kind: 'deny', reason: '先备份' });
  expect(meaning('Deny: use staging')).toEqual({ kind: 'deny', reason: 'use staging' });
  for (const text of ['deny guests the upload', '拒绝访问是什么意思', 'no, the other one'])
    expect(meaning(text)).toBeUndefined();
  expect(meaning('deny: use staging', cardWith({ kind: 'approval' }, 'owner'))).toEqual({
    kind: 'deny',
    reason: 'use staging',
  });
  // Another's session, such as a guest's, is not told the reason.
  expect(meaning('拒绝，先备份', approval, { sessionId: 2 })).toEqual({ kind: 'deny' });
});

test('a word of consent within other words approves nothing', () => {
  const other = fc.stringMatching(/^[a-z\u4e00-\u4eff]{1,12}$/).filter((word) => word !== 'always');
  fc.assert(
    fc.property(fc.constantFrom('y', 'ok', '同意'), fc.constantFrom(' ', ', ', '，', '\n'), other, (yes, gap, word) => {
      expect([meaning(yes + gap + word), meaning(word + gap + yes)]).toEqual([undefined, undefined]);
    }),
  );
});

test("a question takes a choice's number, or else the text as it is", () => {
  const question = cardWith({ kind: 'question', choices: ['Red', 'Blue'] });
  const answers = ['2', '２。', '3', '0', 'yes', '2 or 1'].map((text) => meaning(text, question).text);
  expect(answers).toEqual(['Blue', 'Blue', '3', '0', 'yes', '2 or 1']);
  expect(['2', 'yes'].map((text) => meaning(text, question, { sessionId: 2 })?.text)).toEqual(['Blue', undefined]);
});

test('only the owner who pressed Edit corrects by message, and can still deny', () => {
  const editing = cardWith({ kind: 'approval', editable: 'ls' }, 'owner');
  expect(meaning('ls -A', editing)).toEqual({ kind: 'edit', text: 'ls -A' });
  expect(meaning('n', editing)).toEqual({ kind: 'deny' });
  expect(meaning('ls -A', editing, { personId: 'another' })).toBeUndefined();
});

test('an answer counts only after its card: by order where there is one, else by time, and never on a tie', () => {
  const card = { order: 5, time: 1000 };
  const answers = [{ order: 6, time: 0 }, { time: 1001 }, { order: 4, time: 2000 }, card, { time: 1000 }];
  expect(answers.map((answer) => cameAfter(answer, card))).toEqual([true, true, false, false, false]);
  expect(cameAfter(card, undefined)).toBe(false);
});

test('a card takes only the answers that it offers', () => {
  const taken = (form) =>
    ['approve', 'always', 'allow', 'edit', 'answer', 'deny'].filter((kind) => offers({ form }, kind)).join(' ');
  const grant = { kind: 'tool', tool: 'run_bash' };
  expect(taken({ kind: 'approval' })).toBe('approve deny');
  expect(taken({ kind: 'approval', editable: '', always: grant, narrow: grant })).toBe(
    'approve always allow edit deny',
  );
  expect(taken({ kind: 'question', choices: [] })).toBe('answer deny');
  expect(taken({ kind: 'confirm' })).toBe('approve deny');
});
