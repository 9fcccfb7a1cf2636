// The baseline: the least that a useful bot does with the gateway's own two libraries.
// It remembers each chat in memory, streams the model's answer and replies. It stores nothing and has no tools.
import Anthropic from '@anthropic-ai/sdk';
import { Telegraf } from 'telegraf';

const anthropic = new Anthropic();
const bot = new Telegraf(process.env.TELEGRAM_BOT_TOKEN, { telegram: { apiRoot: process.env.TELEGRAM_API_ROOT } });
const histories = new Map();

bot.on('text', async (context) => {
  const messages = histories.get(context.chat.id) ?? [];
  histories.set(context.chat.id, messages);
  messages.push({ role: 'user', content: context.message.text });
  const answer = await anthropic.messages.stream({ model: process.env.MODEL, max_tokens: 4096, messages }).finalText();
  messages.push({ role: 'assistant', content: answer });
  await context.reply(answer);
});

await bot.launch();
