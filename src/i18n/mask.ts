/** What stands for a secret in all that people and models are shown. */
export const MASK = '[redacted]';

/** Puts `MASK` in the place of each of the gateway's secrets. */
export type Mask = (text: string) => string;
