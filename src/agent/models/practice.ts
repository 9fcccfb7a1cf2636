// A rule-based stand-in for a model, so that the real tools and cards can be tried with no key.
import { randomUUID } from 'node:crypto';
import { clipped } from '../../i18n/format.ts';
import { fenced } from '../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import { NOTICE_TAG, OUTPUT_TAG } from '../blocks.ts';
import type { AssistantBlock, Message, Provider, UserBlock } from './contract.ts';

const PHRASES: [RegExp, string, (first: string, second: string) => object][] = [
  [/^(?:run\s|运行|执行)\s*(.+)/is, 'run_bash', (command) => ({ command })],
  [/^(?:write\s|写入)\s*(\S+)\s+(.+)/is, 'write_file', (path, text) => ({ path, content: `${text}\n` })],
  [/^(?:read\s|读取)\s*(.+)/is, 'read_file', (path) => ({ path })],
  [/^(think harder|想深一点)/i, 'update_session_settings', (reason) => ({ thinking: 'high', reason })],
];

const HOW_TO = t(
  'Try one of these:\n- `run touch hello`\n- `write note.txt good morning`\n- `read note.txt`\n- `think harder`',
  '可以试试：\n- `运行 touch hello`\n- `写入 note.txt 早上好`\n- `读取 note.txt`\n- `想深一点`',
);
const FOOTER = t(
  'This is the practice model, which is rule-based. For a real one, run `nodgate init`, or start with a key such as `ANTHROPIC_API_KEY` set.',
  '这是练习模型，只按固定规则回复。想用真正的模型，请运行 `nodgate init`，或设置 `DEEPSEEK_API_KEY` 等密钥后重新启动。',
);

function textsOf(blocks: UserBlock[]): string[] {
  return blocks.flatMap((block) => (block.type === 'text' ? [block.text] : []));
}

function answerTo(blocks: UserBlock[]): Text | AssistantBlock {
  const texts = textsOf(blocks).filter((text) => !text.startsWith(`<${NOTICE_TAG}>`));
  const said = texts.findLast((text) => !text.startsWith(`<${OUTPUT_TAG}>`));
  if (said !== undefined) {
    for (const [phrase, name, input] of PHRASES) {
      const [matched, first = '', second = ''] = phrase.exec(said.trim()) ?? [];
      if (matched)
        return { type: 'call', id: `practice_${randomUUID().slice(0, 8)}`, name, input: input(first, second) };
    }
    return HOW_TO;
  }
  const result = blocks.find((block) => block.type === 'result');
  const late = texts.at(-1)?.slice(OUTPUT_TAG.length + 3, -OUTPUT_TAG.length - 4);
  if (!late && result?.text.startsWith('Pending:')) return t('Waiting for your decision.', '等你决定。');
  const output = late ?? result?.text;
  if (output === undefined) return HOW_TO;
  return joined([t('The result:', '结果：'), verbatim(fenced(clipped(output, 2000)))]);
}

function userBlocks(messages: Message[]): UserBlock[] {
  return messages.flatMap((message) => (message.role === 'user' ? message.blocks : []));
}

export const practiceProvider: Provider = {
  async complete({ messages }) {
    const usage = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };
    const answer = answerTo(userBlocks(messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)));
    if ('type' in answer) return { blocks: [answer], stop: 'calls', usage };
    const told = textsOf(userBlocks(messages)).findLast((text) => text.includes('Chat language:'));
    const text = joined([answer, FOOTER], '\n\n')[told?.includes('Chat language: Chinese') ? 'zh' : 'en'];
    return { blocks: [{ type: 'text', text }], stop: 'end', usage };
  },
};
