// The browser tool's input schema, and the checks that need no page.
import { statSync } from 'node:fs';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { z } from 'zod';
import { webAddress } from '../../system/addresses.ts';
import { expandHome, realPath } from '../../system/paths.ts';
import type { Step } from './protocol.ts';

const INPUTS = ['click', 'type', 'select', 'key'] as const;

const ref = z.string().regex(/^(f\d+)?e\d+$/, 'Give a reference from the outline, such as e12');
const text = z.string().max(20_000).optional().describe("What to type, the option's label, or a key such as Enter");
const accept = z.boolean().optional().describe('Answer OK if the page asks to confirm');

export const input = z.object({
  action: z.enum(['open', 'read', 'screenshot', 'scroll', 'back', 'close', ...INPUTS, 'steps']),
  url: z.string().optional().describe('open: a web address, or the path of a file'),
  also: z.array(z.string()).max(5).optional().describe('open: other hosts that a local page loads from'),
  own: z.boolean().optional().describe("open: in the owner's browser, with their logins"),
  send: z.boolean().optional().describe('screenshot: send it to the chat too'),
  direction: z.enum(['up', 'down']).optional().describe('scroll'),
  ref: ref.optional(),
  text,
  accept,
  steps: z
    .array(z.object({ action: z.enum(INPUTS), ref, text, accept }))
    .min(1)
    .max(30)
    .optional(),
});
export type Input = z.infer<typeof input>;

export function parseSteps({ action, ref, text, accept, steps }: Input): Step[] {
  const single = INPUTS.find((each) => each === action);
  if (single && steps) throw new Error('To give steps, use the action "steps".');
  const all = single ? ref && [{ action: single, ref, text, accept }] : steps;
  if (!all) throw new Error(single ? `${action} needs a ref from the outline, such as e12.` : 'Give the steps.');
  const withoutText = all.find((step) => step.action !== 'click' && step.text === undefined);
  if (withoutText) throw new Error(`${withoutText.action} on ${withoutText.ref} needs a text.`);
  return all;
}

/** Keeps the fragment, which a page may need. A file is named by its real path. */
export function parseUrl(text: string | undefined, cwd: string): URL {
  const given = text?.trim();
  if (!given) throw new Error('open needs a url.');
  if (/^(\/|~\/|\.\.?\/)/.test(given)) return pathToFileURL(realPath(expandHome(given), cwd));
  const url = /^file:/i.test(given) ? pathToFileURL(realPath(fileURLToPath(given), cwd)) : webAddress(given);
  url.hash = /#.*/s.exec(given)?.[0] ?? '';
  return url;
}

export function assertFile(path: string): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Error(`${path} ${stats ? 'is not a file. Use list_dir' : 'does not exist'}.`);
}
