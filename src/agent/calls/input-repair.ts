// Repairs common mistakes in a call's input, where the meaning is clear. Refusing the call would cost another request.
import { z } from 'zod';
import { parseJson } from '../../system/json.ts';

const fieldsSchema = z.record(z.string(), z.unknown());

const BLANKS: unknown[] = [0, '0', ''];

/**
 * For an argument that they mean to leave out, some models write `null`, and some 0 or "". The last two are dropped
 * only from a field that refuses them and may be left out.
 */
export function withoutBlanks(input: unknown, schema: z.ZodType): unknown {
  const fields = fieldsSchema.safeParse(input).data;
  if (!fields) return input;
  const isBlank = ([name, value]: [string, unknown]): boolean => {
    if (!BLANKS.includes(value)) return value === null;
    const { [name]: _, ...others } = fields;
    return refusedIn(fields, schema).includes(name) && !refusedIn(others, schema).includes(name);
  };
  return Object.fromEntries(Object.entries(fields).filter((entry) => !isBlank(entry)));
}

function refusedIn(input: unknown, schema: z.ZodType): PropertyKey[] {
  return (schema.safeParse(input).error?.issues ?? []).flatMap(({ path }) => path.slice(0, 1));
}

/** Some put a number, a flag, a list or an object in quotes. Only a field that the schema refuses as text is touched. */
export function unquoted(input: unknown, schema: z.ZodType): unknown {
  const fields = fieldsSchema.safeParse(input).data;
  if (!fields) return input;
  for (const name of new Set(refusedIn(fields, schema).map(String))) {
    const meant = jsonIn(fields[name]);
    if (meant !== undefined && !refusedIn({ ...fields, [name]: meant }, schema).includes(name)) fields[name] = meant;
  }
  return fields;
}

/** Some give `call_tool` the inner arguments beside `name`, or under another word. The tool must not run without them. */
export function withInputNested(input: unknown): unknown {
  const { name, ...rest } = fieldsSchema.safeParse(input).data ?? {};
  if ('input' in rest) return input;
  const [key, ...more] = Object.keys(rest);
  const isRenamed = key !== undefined && more.length === 0 && ['arguments', 'args', 'parameters'].includes(key);
  return { name, input: isRenamed ? (jsonIn(rest[key]) ?? rest[key]) : rest };
}

function jsonIn(value: unknown): unknown {
  const parsed = typeof value === 'string' ? parseJson(value) : undefined;
  return typeof parsed === 'string' ? undefined : parsed;
}
