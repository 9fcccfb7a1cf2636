import { z } from 'zod';

export const skills = z.strictObject({});
