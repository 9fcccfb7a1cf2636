import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toPlainText } from '../../src/channels/markdown/plain.ts';
import { isDue, noticeOf, reportsOn } from '../../src/notify/notice.ts';
import { createRobot } from '../../src/notify/robots.ts';
import { FakeRobot } from '../fakes/robots.ts';

const TASK = {
  title: 'Fix the build',
  outcome: 'done',
  workedMs: 95_000,
  usd: 0.123,
  answer: '## Result\n\nAll **42** tests pass.',
  address: { channel: 'telegram', chat: '1001' },
};

const shown = (changes, language = 'en', includeAnswer = true) =>
  toPlainText(noticeOf({ ...TASK, ...changes }, { includeAnswer })[language]);

test.each([
  ['never', { outcome: 'failed' }, false],
  ['long', { workedMs: 60_000 }, false],
  ['long', { workedMs: 60_001 }, true],
  ['long', { workedMs: 1, outcome: 'failed' }, false],
  ['failure', { workedMs: 1, outcome: 'failed' }, true],
  ['failure', { outcome: 'stopped' }, false],
  ['failure', { outcome: 'done' }, false],
  ['always', { workedMs: 0 }, true],
])('with "%s", a task of %j is reported: %s', (when, changes, due) => {
  expect(isDue({ when, afterSeconds: 60 }, { ...TASK, ...changes })).toBe(due);
});

test.each([
  [undefined, true],
  [[], false],
  [['telegram'], true],
  [['qq', 'telegram:1001'], true],
  [['telegram:100', 'qq:1001', '1001'], false],
])('a target with the chats %j reports on telegram:1001: %s', (chats, reports) => {
  expect(reportsOn({ chats }, { ...TASK.address, thread: '7' })).toBe(reports);
});

test('a notice gives outcome, title, time, cost and the answer, in either language', () => {
  expect(shown({})).toBe('✅ Done · Fix the build\n1 min 35 s · $0.12\n\nResult\nAll 42 tests pass.');
  expect(shown({ outcome: 'failed', usd: 0.001, answer: '' }, 'zh')).toBe(
    '❌ 失败 · Fix the build\n1 分 35 秒 · <$0.01',
  );
});

test('a target can leave out the answer', () => {
  expect(shown({ title: ' ', outcome: 'stopped' }, 'en', false)).toBe('⏹ Stopped\n1 min 35 s · $0.12');
});

test('a long answer is cut to a few lines, and says so', () => {
  const answer = Array.from({ length: 5000 }, (_, index) => `- step ${index + 1}`).join('\n');
  expect(shown({ answer })).toMatch(/\n\n• step 1\n(.*\n){4}• step 6 …$/);
});

test.each([
  '**a** [b](c) <i> `d`',
  '# 1. a_b &amp; ~~c~~',
  '---',
  'see https://example.com/a_b?c=1&d=2#e',
  'www.example.com/a_b a_b@example.com',
])('the text %s stays as it was written', (text) => {
  const lines = shown({ title: text, answer: `\`\`\`\nfirst\n${text}\n\`\`\`` }).split('\n');
  expect([lines[0], lines.at(-1)]).toEqual([`✅ Done · ${text}`, text]);
});

test.each(['feishu', 'dingtalk', 'wecom'])('any notice fits one %s message', async (type) => {
  const { target } = await FakeRobot.start(type, { secret: 'secret', keyword: '关键词'.repeat(10) });
  const carrier = createRobot(target);
  const piece = fc.constantFrom('汉', '👩‍💻', '"', '\\', '\n', '\u0001', '<@', '|', '*', '&', 'https://a.cn/', '- ');
  const text = fc.tuple(fc.array(piece), fc.nat(300)).map(([pieces, times]) => pieces.join('').repeat(times));
  fc.assert(
    fc.property(text, text, fc.constantFrom('en', 'zh'), (title, answer, language) => {
      const notice = noticeOf({ ...TASK, title, answer }, target)[language];
      expect(carrier.measure(notice)).toBeLessThanOrEqual(carrier.limits(TASK.address).length);
    }),
    { numRuns: 40 },
  );
});
