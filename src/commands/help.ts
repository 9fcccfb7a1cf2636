import { nearest } from '../config/nearest.ts';
import { both, joined, type Text, t } from '../i18n/text.ts';
import type { Person } from '../outbox/chats.ts';
import type { Command } from './contract.ts';

const INTRO = t(
  'Tell me what to do on this computer. I ask before anything risky.',
  '告诉我要在这台电脑上做什么。有风险的操作，我会先问你。',
);
const ANSWERS = t(
  'Answer a card with its buttons, or with `approve` or `deny`. `/deny <code> <reason>` says why.',
  '卡片可以点按钮，也可以直接回复 `批准` 或 `拒绝`。用 `/deny <编号> <理由>` 可以说明原因。',
);

function listedFor({ owner }: Person, commands: Command[]): { name: string; summary: Text }[] {
  return commands.flatMap(({ name, summary, guests }) => (summary && (owner || guests) ? [{ name, summary }] : []));
}

export function noSuchCommand(typed: string, commands: Command[], person: Person): Text {
  const names = listedFor(person, commands).map(({ name }) => name);
  const suggestion = nearest(typed, names);
  const advice = suggestion
    ? t(`Did you mean /${suggestion}?`, `是不是想用 /${suggestion}？`)
    : t('/help lists them.', '用 /help 查看列表。');
  return t(`There is no command /${typed}. ${advice.en}`, `没有 /${typed} 这个命令。${advice.zh}`);
}

export function helpCommands(others: Command[]): Command[] {
  const run: Command['run'] = ({ person }) => {
    const lines = listedFor(person, others).map(({ name, summary }) =>
      both((language) => `/${name} · ${summary[language]}`),
    );
    return { text: joined([INTRO, joined(lines), person.owner && ANSWERS], '\n\n') };
  };
  return [
    { name: 'help', summary: t('List the commands', '查看所有命令'), guests: true, run },
    { name: 'start', guests: true, run },
  ];
}
