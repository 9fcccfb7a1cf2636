import { z } from 'zod';

export const sandbox = z.strictObject({});

export const python = z.strictObject({});
