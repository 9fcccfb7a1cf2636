import { z } from 'zod';

export const browser = z.strictObject({});
