// The owner's own programs: hooks and plugins.
import { z } from 'zod';
import * as field from '../fields.ts';

/** With no `__` inside and no `_` at an end, `plugin__<plugin>__<tool>` can be read in only one way. */
export const PLUGIN_NAME = /^[a-z\d]+([_-][a-z\d]+)*$/i;

/** A bare text stands for a section with only that key. */
function orBare<Value>(key: string, section: z.ZodType<Value>): z.ZodType<Value, unknown> {
  return z.preprocess((value) => (typeof value === 'string' ? { [key]: value } : value), section);
}

const timeout = field.number(z.number().positive().max(86_400));

const hook = z.strictObject({
  command: field.text.describe("A bash command line. It runs in the hooks folder of Nodgate's home."),
  timeoutSeconds: timeout.default(30).describe('When it is ended, with its children.'),
});

const toolHook = hook.extend({
  tools: field.list(field.toolName).optional().describe('Names of tools, or prefixes that end in *. Default: all.'),
});

const toolHooks = field.list(orBare('command', toolHook)).default([]);

export const hooks = z.strictObject({
  beforeTool: toolHooks.describe('Run before a call that is cleared to run. Any exit code but 0 blocks it.'),
  afterTool: toolHooks.describe('Run after a call. What they print is added to its result.'),
  turnEnd: field.list(orBare('command', hook)).default([]).describe('Run when a turn ends or pauses.'),
});

const plugin = z.strictObject({
  path: field.folder.describe('An ES module, or a folder with an index.mjs: a full path, or one that starts with ~/.'),
  settings: z
    .record(z.string(), field.text.meta({ secrecy: 'value' }))
    .default({})
    .describe("Secrets that only this plugin's calls are given. They are masked everywhere else."),
  timeoutSeconds: timeout.default(120).describe('When a call is ended, with its children.'),
});

export const plugins = z.record(z.string(), orBare('path', plugin)).superRefine((all, context) => {
  const { params } = field.advise(
    'Name it with letters and digits, joined by a single - or _.',
    '名称只能用字母和数字，中间可用单个 - 或 _ 连接。',
  );
  for (const name of Object.keys(all))
    if (!PLUGIN_NAME.test(name)) context.addIssue({ code: 'custom', path: [name], params });
});

export type HookConfig = z.output<typeof toolHook>;
export type PluginConfig = z.output<typeof plugin>;
