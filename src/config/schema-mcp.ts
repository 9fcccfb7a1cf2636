import { z } from 'zod';

export const servers = z.strictObject({});
