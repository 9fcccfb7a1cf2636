import { z } from 'zod';

export const speech = z.strictObject({});
