import fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { render } from '../../../src/channels/wecom/render.ts';
import { code, literally, plain } from '../../../src/i18n/markdown.ts';
import { seen } from '../../fakes/wecom-rules.ts';

// biome-ignore format: a list
const BITS = [
  '<@all>', '<font color="x">', '<think>', '[a](wxwork://x)', '![a](https://a.example/b)', '[a]', '(b)', ': ', '`', '```',
  '*', '_', '~', '\\', '<', '>', '@', '|', '&', ' ', '\n', '字', 'a', '- ',
];
const hostile = fc.array(fc.constantFrom(...BITS), { maxLength: 14 }).map((bits) => bits.join(''));

test('code is seen exactly as it is, formatted or not', () => {
  fc.assert(
    fc.property(hostile, fc.boolean(), (middle, unformatted) => {
      const command = `x${middle}x`;
      expect(seen(render({ markdown: literally(command), unformatted }))).toBe(command);
      const path = command.replaceAll('\n', '');
      expect(seen(render({ markdown: code(path), unformatted }))).toBe(path);
    }),
  );
});

test('no text makes a mention, a tag, an image or a link into the app', () => {
  fc.assert(
    fc.property(hostile, (markdown) => {
      const content = render({ markdown });
      expect(content).not.toMatch(/<@|@all|<think|wxwork:\//);
      expect(marked.parse(content)).not.toMatch(/<font|<img|<a href="(?!https:)/);
    }),
    { numRuns: 500, examples: [['[a](https://a.example/b)`<font color="x">`']] },
  );
});

test('a character reference in a name stays as it was written', () => {
  for (const name of ['a&lt;b', '&#60;@all&#62;']) expect(seen(render({ markdown: plain(name) }))).toBe(name);
  expect(render({ markdown: 'https://a.example/?b&c' })).toBe('https://a.example/?b&c');
});

test('a link shows its target, and emphasis and tables stay', () => {
  expect(render({ markdown: '**See** [this](https://a.example/_b_)' })).toBe('**See** this (https://a.example/_b_)');
  expect(render({ markdown: 'a|b\n-|-\n1|x \\| y' })).toBe('| a | b |\n| --- | --- |\n| 1 | x \\| y |');
});
