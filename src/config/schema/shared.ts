// The settings that several sections have.
import { z } from 'zod';
import * as field from '../fields.ts';

export const MODES = ['ask', 'auto-edit', 'full-auto', 'custom'] as const;
export type Mode = (typeof MODES)[number];

export const THINKING_LEVELS = ['off', 'low', 'medium', 'high', 'xhigh', 'max'] as const;
export type ThinkingLevel = (typeof THINKING_LEVELS)[number];

export const positive = field.number(z.number().positive());
export const seconds = field.number(z.number().min(0));
export const proxy = field.proxy
  .optional()
  .describe('An HTTP proxy for this service alone, such as http://127.0.0.1:7890.');

export const defaults = z.strictObject({
  model: field.text.optional().describe('The model, as provider/model.'),
  fallbackModel: field.text.optional().describe('The model that takes over a task while the usual one is down.'),
  engine: field.text
    .optional()
    .describe('What takes the turns: nodgate, claude, codex, gemini, opencode, or one of engines.'),
  thinking: field.choice(THINKING_LEVELS).optional().describe('How hard the model thinks.'),
  mode: field.choice(MODES).optional().describe('What runs without asking.'),
  workspace: field.folder.optional().describe('The working folder: a full path, or one that starts with ~/.'),
});

export const everyChannel = {
  allowFrom: field.list(field.id).default([]).describe('Ids of the owners, who chat, approve and change settings.'),
  guests: field.list(field.id).default([]).describe('Ids of people or groups who may only chat.'),
  defaults: defaults.prefault({}).describe('Overrides the top-level defaults in this channel.'),
  agent: field.text.optional().describe('The one of the agents that answers in this channel.'),
};
