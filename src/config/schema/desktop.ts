import { z } from 'zod';
import * as field from '../fields.ts';

const display = field.text.refine(
  (value) => /^:\d+(\.\d+)?$/.test(value),
  field.advise('Give a display of this machine, such as ":0".', '请填写本机的显示编号，例如 ":0"。'),
);

export const desktop = z.strictObject({
  enabled: field.flag.default(false).describe('Whether the agent may see the screen and use the mouse and keyboard.'),
  display: display.optional().describe('An X11 display such as ":0", if not the one that the gateway was started on.'),
});

export type DesktopConfig = z.output<typeof desktop>;
