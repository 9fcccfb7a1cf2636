import { z } from 'zod';

const YEAR_IN_MINUTES = 366 * 24 * 60;

const fields = z.object({
  title: z.string().trim().min(1).max(200).optional(),
  start: z.string().optional().describe('2027-03-01T09:30, or 2027-03-01 for all day'),
  end: z.string().optional().describe('For all day, the last day. Default: an hour or a day'),
  zone: z.string().max(60).optional().describe("Of start and end, such as Asia/Tokyo. Default: the person's"),
  location: z.string().trim().max(200).optional(),
  notes: z.string().trim().max(2000).optional(),
  repeat: z.string().trim().max(200).optional().describe('An RRULE such as FREQ=WEEKLY;BYDAY=MO. Empty: none'),
  remind: z
    .array(z.int().min(-1439).max(YEAR_IN_MINUTES))
    .max(5)
    .optional()
    .describe('Minutes before the start. An all-day event starts at 00:00, so -540 is 09:00 that day'),
});

export const input = z.strictObject({
  action: z.enum(['list', 'add', 'update', 'delete', 'import', 'export']),
  from: z.string().optional().describe('list: the first day. Default: today'),
  to: z.string().optional().describe('list: the last day. Default: a week in all'),
  id: z.int().optional().describe('update, delete: from list. export: only this event'),
  occurrence: z.string().optional().describe('update, delete: only the occurrence on this day'),
  path: z.string().min(1).optional().describe('import: an .ics file'),
  ...fields.shape,
});

export type EventFields = z.infer<typeof fields>;
export type CalendarInput = z.infer<typeof input>;
