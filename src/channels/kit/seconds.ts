import { z } from 'zod';

/** A platform's time in seconds, bounded so that it stays a date when it is turned into milliseconds. */
export const unixSeconds = z.number().min(0).max(8.64e12);
