// Finds elements by their references in the outline, and performs one input step on an element.
import type { Locator, Page } from 'playwright-core';
import { z } from 'zod';
import { clipped } from '../../../i18n/format.ts';
import { messageOf } from '../../../i18n/problem.ts';
import type { Step, Target } from '../protocol.ts';

/** How long an element may stay covered, disabled or moving. */
const READY_TIMEOUT_MS = 5000;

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

/** The text of these roles is their value. Typing changes it, so it is not used as a label. */
const FIELDS = ['textbox', 'searchbox', 'combobox', 'listbox', 'spinbutton', 'slider'];
const TOGGLES = ['checkbox', 'menuitemcheckbox', 'switch'];

/** The part of the DOM's Element that this file uses. */
interface Element {
  form?: Element | null;
  /** For a label: the field that receives what is typed into it. */
  control?: Element | null;
  baseURI: string;
  ownerDocument: { URL: string };
  closest(selector: string): Element | null;
  getAttribute(name: string): string | null;
}

/** The first line of a Playwright error, without the method name. */
export function reasonOf(error: unknown): string {
  return (messageOf(error).split('\n')[0] ?? '').replace(/^\w+\.\w+: (Error: )?|\.$/g, '');
}

function flatten(children: unknown[]): Node[] {
  return children.flatMap((child) => {
    const { data } = node.safeParse(typeof child === 'string' ? { text: child } : child);
    return data ? [data, ...flatten(data.children)] : [];
  });
}

function labelOf(found: Node): string {
  if (found.name || FIELDS.includes(found.role)) return found.name || found.placeholder || '';
  return [found, ...flatten(found.children)].flatMap(({ name, text }) => name ?? text ?? []).join(' ');
}

/** A half-ticked box has no state here, because the page decides what a click does to it. */
function stateOf({ role, checked }: Node): Pick<Target, 'isOn'> {
  return TOGGLES.includes(role) && checked !== 'mixed' ? { isOn: checked === true } : {};
}

const locate = (page: Page, ref: string): Locator => page.locator(`aria-ref=${ref}`);

/** Runs in the page. */
function inspectElement(element: Element): Pick<Target, 'within' | 'leadsTo' | 'inForm'> & { isPassword: boolean } {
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
  const nodes = flatten([await page.ariaSnapshotJSON({ mode: 'ai' })].flat());
  return Promise.all(
    refs.map(async (ref) => {
      const found = nodes.find((each) => each.ref === ref);
      if (!found) throw new Error(`${ref} is not on the page, or has changed. Read the page again.`);
      const { within, leadsTo, inForm, isPassword } = await locate(page, ref).evaluate(inspectElement, undefined, {
        timeout: READY_TIMEOUT_MS,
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
  // A trial click first, to tell an element that cannot be clicked from a slow page that the click leads to.
  if (action === 'click') {
    await element.click({ trial: true, timeout: READY_TIMEOUT_MS }).catch(() => {
      throw new Error(`${ref} is covered, disabled or moving. A screenshot may show why`);
    });
    await element.click();
  } else if (action === 'key') await element.press(text);
  else if (action === 'type') await element.fill(text, { timeout: READY_TIMEOUT_MS });
  else {
    await element.selectOption({ label: text }, { timeout: READY_TIMEOUT_MS }).catch(() => {
      throw new Error(`${ref} is not a list with the option "${text}". Give the option's label, or click it`);
    });
  }
}
