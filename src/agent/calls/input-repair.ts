// Repairs common mistakes in a call's input, where the meaning is clear. Refusing the call would cost another request.
import { z } from 'zod';
import { parseJson } from '../../system/json.ts';

const fieldsSchema = z.record(z.string(), z.unknown());

/** Some models write `null` for an argument that they mean to leave out. */
export function withoutNulls(input: unknown): unknown {
  const fields = fieldsSchema.safeParse(input).data;
  return fields ? Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null)) : input;
}

/** Some put a number, a flag, a list or an object in quotes. Only a field that the schema refuses as text is touched. */
export function unquoted(input: unknown, schema: z.ZodType): unknown {
  const fields = fieldsSchema.safeParse(input).data;
  if (!fields) return input;
  const refusedIn = (candidate: unknown): PropertyKey[] =>
    (schema.safeParse(candidate).error?.issues ?? []).flatMap(({ path }) => path.slice(0, 1));
  for (const name of new Set(refusedIn(fields).map(String))) {
    const meant = jsonIn(fields[name]);
    if (meant !== undefined && !refusedIn({ ...fields, [name]: meant }).includes(name)) fields[name] = meant;
  }
  return fields;
}

function jsonIn(value: unknown): unknown {
  const parsed = typeof value === 'string' ? parseJson(value) : undefined;
  return typeof parsed === 'string' ? undefined : parsed;
}
