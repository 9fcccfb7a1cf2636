import { z } from 'zod';
// Not the bundled zod: this function refers to every kind of schema, so all of them would load at startup.
import { fromJSONSchema } from 'zod/v4';
import { TooSlow, withTimeLimit } from '../../system/time-limit.ts';
import { MAX_CHECK_MS } from '../../tools/external.ts';

const TOO_SLOW = 'Checking it against the schema takes too long. Try shorter values.';

/** A plugin relies on this check, so an input that cannot be checked in time is refused. */
export function inputOf(jsonSchema: Parameters<typeof fromJSONSchema>[0]): z.ZodType {
  const schema = fromJSONSchema(jsonSchema);
  return z.unknown().transform((input, context) => {
    try {
      const { data, error } = withTimeLimit(MAX_CHECK_MS, () => ({ ...schema.safeParse(input) }));
      for (const { path, message } of error?.issues ?? []) context.addIssue({ code: 'custom', path, message });
      return data;
    } catch (error) {
      if (!(error instanceof TooSlow)) throw error;
      context.addIssue({ code: 'custom', message: TOO_SLOW });
      return z.NEVER;
    }
  });
}
