import { z } from 'zod';

export const search = z.strictObject({});

export const fetch = z.strictObject({});
