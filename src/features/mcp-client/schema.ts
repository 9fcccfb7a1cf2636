// A server's JSON Schema, as the model is shown it and as a check before anyone is asked to approve a call.
import { z } from 'zod';
// Not the bundled zod, for the reason given in ../plugins/schema.ts.
import { fromJSONSchema } from 'zod/v4';
import { clipped } from '../../i18n/format.ts';
import { withTimeLimit } from '../../system/time-limit.ts';
import { MAX_CHECK_MS } from '../../tools/external.ts';

type Schema = Record<string, unknown>;

const SCHEMA_LENGTH = 12_000;

/** A copy with the text under each of `keywords` changed or dropped. A property of such a name holds no text. */
function rewritten(schema: Schema, keywords: string[], change: (text: string) => string | undefined): Schema {
  const replace = (key: string, value: unknown): unknown =>
    keywords.includes(key) && typeof value === 'string' ? change(value) : value;
  return JSON.parse(JSON.stringify(schema, replace));
}

/** Gives up the prose of a long schema before its shape. */
export function shownSchema(schema: Schema): Schema {
  const fits = (each: Schema): boolean => JSON.stringify(each).length <= SCHEMA_LENGTH;
  if (fits(schema)) return schema;
  const shorter = [(text: string) => clipped(text, 200), () => undefined];
  const fields = clipped(Object.keys(Object(schema.properties)).join(', '), 2000);
  return (
    shorter.map((change) => rewritten(schema, ['description', 'title'], change)).find(fits) ?? {
      type: 'object',
      description: `Its schema is too long to show. The fields are: ${fields}`,
    }
  );
}

/** Patterns and formats are left to the server: a regular expression from outside could stall the gateway. */
function issuesIn(input: unknown, schema: Schema): { path: PropertyKey[]; message: string }[] {
  try {
    if (JSON.stringify(schema).includes('"patternProperties"')) return [];
    const shape = rewritten(schema, ['pattern', 'format'], () => undefined);
    return withTimeLimit(MAX_CHECK_MS, () => fromJSONSchema(shape).safeParse(input).error?.issues ?? []);
  } catch {
    // So is a schema that zod cannot express, or takes too long to check.
    return [];
  }
}

/** Only checks: the input goes on as the model wrote it, with nothing filled in or dropped. */
export function inputOf(schema: Schema): z.ZodType<Record<string, unknown>> {
  return z.record(z.string(), z.unknown()).superRefine((input, context) => {
    for (const { path, message } of issuesIn(input, schema)) context.addIssue({ code: 'custom', path, message });
  });
}
