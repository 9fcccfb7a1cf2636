import { z } from 'zod';

export const webhooks = z.strictObject({});
