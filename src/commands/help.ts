import { both, joined, t } from '../i18n/text.ts';
import type { Command } from './contract.ts';

const INTRO = t(
  'Tell me what to do on this computer. I ask before anything risky.',
  '告诉我要在这台电脑上做什么。有风险的操作，我会先问你。',
);
const ANSWERS = t(
  'Answer a card with its buttons, or with `y` or `n`. `/deny <code> <reason>` says why.',
  '卡片可以点按钮，也可以直接回复 `同意` 或 `拒绝`。用 `/deny <编号> <理由>` 可以说明原因。',
);

export function helpCommands(others: Command[]): Command[] {
  const run: Command['run'] = ({ person }) => {
    const lines = others.flatMap(({ name, summary, guests }) =>
      summary && (person.owner || guests) ? [both((language) => `/${name} · ${summary[language]}`)] : [],
    );
    return { text: joined([INTRO, joined(lines), person.owner && ANSWERS], '\n\n') };
  };
  return [
    { name: 'help', summary: t('List the commands', '查看所有命令'), guests: true, run },
    { name: 'start', guests: true, run },
  ];
}
