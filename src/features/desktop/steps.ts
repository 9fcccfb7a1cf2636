// What the agent can do on the desktop, and how a card shows it. Pure.
import { z } from 'zod';
import { code } from '../../i18n/markdown.ts';
import { both, type Text, t } from '../../i18n/text.ts';
import type { Preview } from '../../tools/contract.ts';
import { parseKeys } from './keys.ts';

/** A longer text goes in the card's block, which is never cut. */
const MAX_INLINE_CHARS = 60;

const pixel = z.number().int().min(0);
const typable = z
  .string()
  .min(1)
  .max(2000)
  .refine((text) => !/[^\P{Cc}\n\t]|\p{Cs}/u.test(text), 'It holds a control character. Press keys with a keys step.');

export const step = z.discriminatedUnion('action', [
  z.strictObject({ action: z.literal('screenshot') }),
  z.strictObject({
    action: z.literal('click'),
    x: pixel,
    y: pixel,
    button: z.enum(['left', 'right', 'middle', 'double']).default('left'),
  }),
  z.strictObject({ action: z.literal('type'), text: typable }),
  z.strictObject({ action: z.literal('keys'), keys: z.string().max(60).describe('One combination: Enter, ctrl+s') }),
  z.strictObject({
    action: z.literal('scroll'),
    x: pixel,
    y: pixel,
    direction: z.enum(['up', 'down']),
    notches: z.number().int().min(1).max(30).default(5),
  }),
]);

export type Step = z.output<typeof step>;

const CLICKS = {
  left: t('Click', '单击'),
  right: t('Right-click', '右键单击'),
  middle: t('Middle-click', '中键单击'),
  double: t('Double-click', '双击'),
};

function describeStep(each: Step): Text {
  switch (each.action) {
    case 'screenshot':
      return t('Take a screenshot, which the model sees', '截屏，并交给模型查看');
    case 'click':
      return t(
        `${CLICKS[each.button].en} at (${each.x}, ${each.y})`,
        `在 (${each.x}, ${each.y}) ${CLICKS[each.button].zh}`,
      );
    case 'type': {
      if (each.text.length > MAX_INLINE_CHARS)
        return t('Type the text with this number above', '输入上方同一编号的文字');
      const text = code(JSON.stringify(each.text));
      return t(`Type ${text}`, `输入 ${text}`);
    }
    case 'keys': {
      const { modifiers, keysym } = parseKeys(each.keys);
      const keys = code([...modifiers, keysym].join('+'));
      return t(`Press ${keys}`, `按 ${keys}`);
    }
    case 'scroll':
      return t(
        `Scroll ${each.direction} by ${each.notches} at (${each.x}, ${each.y})`,
        `在 (${each.x}, ${each.y}) 向${each.direction === 'up' ? '上' : '下'}滚动 ${each.notches} 格`,
      );
  }
}

/** Texts are quoted as in JSON, so that none can pass for another step, and a line break shows. */
export function previewOf(steps: Step[]): Preview {
  const texts = steps.map((each) => (each.action === 'type' ? each.text : ''));
  const long = texts.flatMap((text, index) =>
    text.length > MAX_INLINE_CHARS ? [`${index + 1}. ${JSON.stringify(text)}`] : [],
  );
  const numbered = (index: number): string => (steps.length > 1 || long.length > 0 ? `${index + 1}\\. ` : '');
  const lines = steps.map((each, index) => both((language) => numbered(index) + describeStep(each)[language]));
  if (texts.some((text) => text.includes('\n'))) lines.push(t('`\\n` presses Enter.', '`\\n` 表示按回车。'));
  return { lines, block: long.length > 0 ? { language: '', text: long.join('\n') } : undefined };
}
