import { z } from 'zod';
import { PLAIN_MODES } from '../../approval/compare-rights.ts';

const text = (maxLength: number): z.ZodOptional<z.ZodString> => z.string().trim().max(maxLength).optional();
const folder = z.union([z.string().min(1), z.object({ path: z.string().min(1), read_only: z.boolean().optional() })]);

// Strict, since a watch that ignored a misspelt test would stay silent for good.
const watch = z.strictObject({
  url: text(2000).describe('Fails with no answer, or a status of 400 or more'),
  command: text(500).describe('A bash line, run in the working folder. Fails unless it exits with 0'),
  contains: text(200).describe('Also fails if the page or output lacks this text'),
  appears: text(200).describe('Also speak when this text appears or goes'),
  changes: z.boolean().optional().describe('Also speak when the page or output changes'),
});

export const scheduleInput = z.object({
  action: z.enum(['create', 'list', 'update', 'pause', 'resume', 'delete', 'run']),
  name: text(60).describe("A few words in the person's language. For one that exists: its code or name"),
  new_name: text(60).describe('For update'),
  at: text(40).describe('Once: "YYYY-MM-DD HH:MM" in the zone, or a delay such as "20m"'),
  cron: text(120).describe('minute hour day month weekday, in the zone. Limit the day or the weekday, not both'),
  every: text(40).describe('An interval such as "30m", "2h" or "1d". For a watch, down to "10s"'),
  webhook: z.boolean().optional().describe('Run when a URL is called. The owner is sent the URL and token'),
  timezone: text(60).describe("An IANA zone. Default: the owner's"),
  reminder: text(2000).describe('Text that is sent as it is, with no model call'),
  task: text(4000).describe(
    'Complete instructions for an agent that will not see this chat, with when to speak up. With a watch it is optional, and runs only after a change. It is told its last result',
  ),
  watch: watch
    .optional()
    .describe('Checks with no model. It speaks when the check starts failing, and when it recovers'),
  commands: z
    .array(z.string().trim().min(1).max(500))
    .max(8)
    .optional()
    .describe("The task's exact command lines, which will run unasked. Others that change anything ask the owner"),
  folders: z
    .array(folder)
    .max(8)
    .optional()
    .describe('All the folders that the task needs. The first writable one is its working folder'),
  full_access: z
    .boolean()
    .optional()
    .describe('In a trusted project the commands of a task or watch are sandboxed, unless this is set'),
  mode: z.enum(PLAIN_MODES).optional().describe("Default ask. At most this session's"),
  agent: text(60).describe("An agent to run the task. Default this session's"),
});

export type ScheduleInput = z.output<typeof scheduleInput>;
