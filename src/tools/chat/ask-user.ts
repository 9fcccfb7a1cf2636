import { z } from 'zod';
import { plain } from '../../i18n/markdown.ts';
import { t, verbatim } from '../../i18n/text.ts';
import { defineTool } from '../contract.ts';

export const askUser = defineTool({
  name: 'ask_user',
  description: 'Ask the person one question. They pick a choice or write their own answer.',
  input: z.object({
    question: z.string().trim().min(1).max(800),
    choices: z.array(z.string().trim().min(1).max(100)).max(8).default([]),
  }),
  listed: true,
  plan: ({ question, choices }) => ({
    title: t('Question', '请你回答'),
    subject: question,
    effects: [{ kind: 'question', choices }],
    atomic: true,
    // As plain words, so that a question cannot look like an approval card.
    preview: () => ({ lines: question.split(/\n+/).map((line) => verbatim(plain(line))) }),
    run: (_signal, answer) => ({ text: `The person answered: ${answer}` }),
  }),
});
