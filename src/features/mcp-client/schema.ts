// A tool's JSON Schema: shortened for the model, and used to check a call before anyone is asked to approve it.
import { z } from 'zod';
// Not the bundled zod: this function refers to every kind of schema, so all of them would load at startup.
import { fromJSONSchema } from 'zod/v4';
import { clipped } from '../../i18n/format.ts';
import { withTimeLimit } from '../../system/time-limit.ts';
import { MAX_CHECK_MS } from '../../tools/external.ts';

type Schema = Record<string, unknown>;

const MAX_SCHEMA_CHARS = 12_000;

/** Copies the schema, and changes or drops the string value of each keyword. Properties of that name are kept. */
function rewriteKeywords(schema: Schema, keywords: string[], change: (text: string) => string | undefined): Schema {
  const replace = (key: string, value: unknown): unknown =>
    keywords.includes(key) && typeof value === 'string' ? change(value) : value;
  return JSON.parse(JSON.stringify(schema, replace));
}

/** Shortens a long schema. Descriptions are cut first, and the structure is dropped only if that is not enough. */
export function shownSchema(schema: Schema): Schema {
  const fits = (each: Schema): boolean => JSON.stringify(each).length <= MAX_SCHEMA_CHARS;
  if (fits(schema)) return schema;
  const shorter = [(text: string) => clipped(text, 200), () => undefined];
  const fields = clipped(Object.keys(Object(schema.properties)).join(', '), 2000);
  return (
    shorter.map((change) => rewriteKeywords(schema, ['description', 'title'], change)).find(fits) ?? {
      type: 'object',
      description: `Its schema is too long to show. The fields are: ${fields}`,
    }
  );
}

/** Patterns and formats are left to the server: a regular expression from outside could stall the gateway. */
function issuesIn(input: unknown, schema: Schema): { path: PropertyKey[]; message: string }[] {
  try {
    if (JSON.stringify(schema).includes('"patternProperties"')) return [];
    const shape = rewriteKeywords(schema, ['pattern', 'format'], () => undefined);
    return withTimeLimit(MAX_CHECK_MS, () => fromJSONSchema(shape).safeParse(input).error?.issues ?? []);
  } catch {
    // A schema that zod cannot express, or that takes too long to check, is also left to the server.
    return [];
  }
}

/** This only validates. The input is passed on as the model wrote it, with nothing filled in or dropped. */
export function inputOf(schema: Schema): z.ZodType<Record<string, unknown>> {
  return z.record(z.string(), z.unknown()).superRefine((input, context) => {
    for (const { path, message } of issuesIn(input, schema)) context.addIssue({ code: 'custom', path, message });
  });
}
