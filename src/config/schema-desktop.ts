import { z } from 'zod';

export const desktop = z.strictObject({});
