// Finds the elements that references stand for, and does one step of input to one.
import type { Locator, Page } from 'playwright-core';
import { z } from 'zod';
import { clipped } from '../../../i18n/format.ts';
import { messageOf } from '../../../i18n/problem.ts';
import type { Step, Target } from '../protocol.ts';

/** How long an element may stay covered, disabled or moving. */
const READY_MS = 5000;

const node = z.object({
  role: z.string().default(''),
  ref: z.string().optional(),
  name: z.string().optional(),
  text: z.string().optional(),
  placeholder: z.string().optional(),
  checked: z.unknown().optional(),
  children: z.array(z.unknown()).default([]),
});
type Node = z.infer<typeof node>;

/** Their text is their value, which typing changes. */
const FIELDS = ['textbox', 'searchbox', 'combobox', 'listbox', 'spinbutton', 'slider'];
const TOGGLES = ['checkbox', 'menuitemcheckbox', 'switch'];

/** The little of the DOM that is used. */
interface Element {
  form?: Element | null;
  /** Of a label, the field that gets what is typed into it. */
  control?: Element | null;
  baseURI: string;
  ownerDocument: { URL: string };
  closest(selector: string): Element | null;
  getAttribute(name: string): string | null;
}

/** Playwright's first line, without the name of its method. */
export function reasonOf(error: unknown): string {
  return (messageOf(error).split('\n')[0] ?? '').replace(/^\w+\.\w+: (Error: )?|\.$/g, '');
}

function flattened(children: unknown[]): Node[] {
  return children.flatMap((child) => {
    const { data } = node.safeParse(typeof child === 'string' ? { text: child } : child);
    return data ? [data, ...flattened(data.children)] : [];
  });
}

function labelOf(found: Node): string {
  if (found.name || FIELDS.includes(found.role)) return found.name || found.placeholder || '';
  return [found, ...flattened(found.children)].flatMap(({ name, text }) => name ?? text ?? []).join(' ');
}

/** What a click does to a half-ticked box is up to the page. */
function stateOf({ role, checked }: Node): Pick<Target, 'isOn'> {
  return TOGGLES.includes(role) && checked !== 'mixed' ? { isOn: checked === true } : {};
}

const locate = (page: Page, ref: string): Locator => page.locator(`aria-ref=${ref}`);

/** Runs in the page. */
function placeOf(element: Element): Pick<Target, 'within' | 'leadsTo' | 'inForm'> & { isPassword: boolean } {
  const { form } = element;
  const address = form
    ? (element.getAttribute('formaction') ?? form.getAttribute('action') ?? '')
    : element.closest('a[href]')?.getAttribute('href');
  const leadsTo = address && URL.canParse(address, element.baseURI) ? new URL(address, element.baseURI).href : '';
  const field = element.closest('label')?.control ?? element;
  // A "show password" button changes the type, but not `autocomplete`.
  const isPassword = /password/i.test(`${field.getAttribute('type')} ${field.getAttribute('autocomplete')}`);
  return { within: element.ownerDocument.URL, leadsTo, inForm: !!form, isPassword };
}

/** An element keeps its reference only while its role and name stay the same. */
export async function targetsOf(page: Page, refs: string[]): Promise<Target[]> {
  const nodes = flattened([await page.ariaSnapshotJSON({ mode: 'ai' })].flat());
  return Promise.all(
    refs.map(async (ref) => {
      const found = nodes.find((each) => each.ref === ref);
      if (!found) throw new Error(`${ref} is not on the page, or has changed. Read the page again.`);
      const { within, leadsTo, inForm, isPassword } = await locate(page, ref).evaluate(placeOf, undefined, {
        timeout: READY_MS,
      });
      const label = clipped(labelOf(found), 300);
      return {
        role: found.role,
        label,
        within: `${within}`,
        leadsTo: `${leadsTo}`,
        inForm: !!inForm,
        ...stateOf(found),
        ...(isPassword && { isPassword: true as const }),
      };
    }),
  );
}

export async function perform(page: Page, { action, ref, text = '' }: Step): Promise<void> {
  const element = locate(page, ref);
  // Waiting until it can be clicked is kept apart from waiting for the page that the click leads to.
  if (action === 'click') {
    await element.click({ trial: true, timeout: READY_MS }).catch(() => {
      throw new Error(`${ref} is covered, disabled or moving. A screenshot may show why`);
    });
    await element.click();
  } else if (action === 'key') await element.press(text);
  else if (action === 'type') await element.fill(text, { timeout: READY_MS });
  else {
    await element.selectOption({ label: text }, { timeout: READY_MS }).catch(() => {
      throw new Error(`${ref} is not a list with the option "${text}". Give the option's label, or click it`);
    });
  }
}
