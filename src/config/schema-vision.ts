import { z } from 'zod';

export const vision = z.strictObject({});
