import fc from 'fast-check';
import { expect, test } from 'vitest';
import { closedView, openView } from '../../src/approval/card-view.ts';
import { reasonFor } from '../../src/approval/reasons.ts';
import { toHtml, visibleText } from '../../src/channels/telegram/render.ts';
import { revealed } from '../../src/i18n/markdown.ts';
import { t } from '../../src/i18n/text.ts';
import { askUser } from '../../src/tools/chat/ask-user.ts';

function cardOf({ command = 'npm test', path = '/srv/a', guest = 'Mia', decision } = {}) {
  const content = {
    title: t('Run a command', '运行命令'),
    block: { language: 'sh', text: command },
    reason: reasonFor({ kind: 'read-outside', path }),
    guest,
    form: { kind: 'approval', editable: command, always: { kind: 'folder', path } },
  };
  return { code: 'k7m2', content, decision };
}

const tagsOf = (markdown) => toHtml(markdown).match(/<[^>]*>/g);
const seen = (markdown) => visibleText(toHtml(markdown));

const pieces = ['```', '`', '\n', '\n\n', '**', '_', '~~', '[a](https://a.example)', '<b>', '</code>', '&lt;', '\\'];
const disguises = ['\u202e', '\u200b', '\r', '\u2028', '\u001b[2K', '# ', '> ', '- ', '1. ', '---', '|', '✅ Approved'];
const awkward = fc
  .array(fc.constantFrom(...pieces, ...disguises, ' ', 'rm', '中'), { maxLength: 10 })
  .map((parts) => `${parts.join('')}x`);

test.each(['en', 'zh'])('no command, path, name or reason changes the shape of a card (%s)', (language) => {
  const denied = (name, reason) => ({ kind: 'deny', reason, by: { name } });
  const plainOpen = openView(cardOf()).text[language];
  const plainClosed = closedView(cardOf({ decision: denied('Ann', 'No') })).text[language];
  fc.assert(
    fc.property(awkward, awkward, awkward, (command, path, name) => {
      const card = cardOf({ command, path, guest: name, decision: denied(name, path) });
      for (const [view, usual] of [
        [openView(card), plainOpen],
        [closedView(card), plainClosed],
      ]) {
        const text = seen(view.text[language]);
        expect(tagsOf(view.text[language])).toEqual(tagsOf(usual));
        expect(text).toContain(revealed(command));
        expect(text.split('\n')).toHaveLength(seen(usual).split('\n').length + command.split('\n').length - 1);
        expect(text.replaceAll('\n', '')).not.toMatch(/[\p{C}\p{Zl}]/u);
      }
    }),
    { numRuns: 300 },
  );
});

test('a question and its choices carry no markup', () => {
  const tagsFor = (question, choice) => {
    const plan = askUser.plan({ question, choices: [choice] });
    const content = { title: plan.title, ...plan.preview(), form: { kind: 'question', choices: [choice] } };
    return tagsOf(openView({ code: 'k7m2', content }).text.en);
  };
  fc.assert(
    fc.property(awkward, awkward, (question, choice) => {
      expect(tagsFor(question.trim(), choice)).toEqual(tagsFor('Which?', 'This'));
    }),
    { numRuns: 300 },
  );
});

test.each([
  ['spaces', ' '.repeat(2000)],
  ['blank lines', '\n'.repeat(60)],
  ['invisible characters', '\u200b'.repeat(200)],
  ['emoji', '😀'.repeat(900)],
])('a command padded with %s goes whole before a short card that shows both its ends', (_, padding) => {
  const command = `ls ${padding}; rm notes.txt`;
  const { preface, text } = openView(cardOf({ command }));
  expect(seen(preface)).toBe(revealed(command));
  expect(text.en).toMatch(/ls .*; rm notes\.txt.*All of it is above/s);
  expect(text.en.length).toBeLessThan(700);
  expect(text.en.isWellFormed()).toBe(true);
});

test('every button can be typed too, and a closed card has none', () => {
  const { buttons, typed } = openView(cardOf());
  expect(buttons.flat().map(({ label }) => label.zh)).toEqual(['批准', '修改', '拒绝', '允许此文件夹']);
  for (const { command } of buttons.flat())
    expect([typed.en, typed.zh].every((text) => text.includes(command))).toBe(true);
  expect(closedView(cardOf({ decision: { kind: 'expired' } })).buttons).toBeUndefined();
});
