import { z } from 'zod';
import { PLAIN_MODES } from '../../approval/compare-rights.ts';

const text = (maxLength: number): z.ZodOptional<z.ZodString> => z.string().trim().max(maxLength).optional();
const folder = z.union([z.string().min(1), z.object({ path: z.string().min(1), read_only: z.boolean().optional() })]);

export const scheduleInput = z.object({
  action: z.enum(['create', 'list', 'pause', 'resume', 'delete', 'run']),
  name: text(60).describe("A few words in the person's language. To pause, resume, delete or run: its code or name"),
  at: text(40).describe('Once: "YYYY-MM-DD HH:MM" in the zone, or a delay such as "20m"'),
  cron: text(120).describe('minute hour day month weekday, in the zone. Limit the day or the weekday, not both'),
  every: text(40).describe('An interval such as "30m", "2h" or "1d"'),
  webhook: z.boolean().optional().describe('Run when a URL is called. The owner is sent the URL and token'),
  timezone: text(60).describe("An IANA zone. Default: the owner's"),
  reminder: text(2000).describe('Text that is sent as it is, with no model call'),
  task: text(4000).describe('Complete instructions for an agent that will not see this chat, with when to speak up'),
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
    .describe("In a trusted project the task's commands are sandboxed, unless this is set"),
  mode: z.enum(PLAIN_MODES).optional().describe("Default ask. At most this session's"),
  agent: text(60).describe("An agent to run the task. Default this session's"),
});

export type ScheduleInput = z.output<typeof scheduleInput>;
