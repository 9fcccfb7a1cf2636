import { z } from 'zod';

export const serve = z.strictObject({});
