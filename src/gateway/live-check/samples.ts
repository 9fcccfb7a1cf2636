// What the live check sends. Pure.
import type { FilePart } from '../../channels/contract.ts';
import { type Text, t } from '../../i18n/text.ts';
import type { Outgoing } from '../../outbox/message.ts';

export const TEXT = t('Nodgate is testing this chat. 中文 👩‍💻', 'Nodgate 正在测试这个聊天。English 👩‍💻');

export const MARKDOWN = t(
  '**bold**, *italic*, `code` and a [link](https://example.com)\n\n```sh\necho "a_b * c"\n```\n\n| Fruit | Count |\n|---|---|\n| Apple | 3 |',
  '**粗体**、*斜体*、`代码` 和 [链接](https://example.com)\n\n```sh\necho "a_b * c"\n```\n\n| 水果 | 数量 |\n|---|---|\n| 苹果 | 3 |',
);

export const FILE: FilePart = {
  kind: 'file',
  name: 'nodgate-check.txt',
  data: Buffer.from('A test file from Nodgate. 测试文件。\n'),
  image: false,
};

export const ANSWERED = t('✅ The test card was answered.', '✅ 测试卡片已答复。');
export const SEND_A_FILE = t('Last, send me any file or photo.', '最后，请随便发一个文件或一张图片给我。');
export const FINISHED = t('The test is over. Its results are on your computer.', '测试结束，结果请在电脑上查看。');

/** The card's answers, which are numbered from 1. */
export const CHOICES: { label: Text; wrong: ('markdown' | 'long')[] }[] = [
  { label: t('Approve', '批准'), wrong: [] },
  { label: t('Bad format', '格式不对'), wrong: ['markdown'] },
  { label: t('No END', '没有 END'), wrong: ['long'] },
  { label: t('Both', '都有问题'), wrong: ['markdown', 'long'] },
];

export function card(commandFor: (choice: number) => string): Outgoing {
  const choices = (language: keyof Text): string =>
    CHOICES.map(({ label }, index) => `${index + 1}\\. ${label[language]}`).join('\n');
  return {
    text: t(
      '🧪 **Test card**\nApprove if the sample above has no stray marks such as `**`, and the long message ends with END. Nothing will run.',
      '🧪 **测试卡片**\n如果上面的示例里没有 `**` 这类多余的符号，长消息也以 END 结尾，请批准。不会执行任何操作。',
    ),
    buttons: [CHOICES.map(({ label }, index) => ({ label, command: commandFor(index + 1) }))],
    typed: t(`Reply with a number:\n${choices('en')}`, `请回复序号：\n${choices('zh')}`),
  };
}

/** The longest message that `fits`, to within a line. */
export function longest(fits: (markdown: string) => boolean): string {
  const withLines = (count: number): string =>
    `${'长消息测试 A long message, 一二三四五六七八九十\n'.repeat(count)}END`;
  let count = 0;
  for (let step = 1024; step >= 1; step /= 2) if (fits(withLines(count + step))) count += step;
  return withLines(count);
}
