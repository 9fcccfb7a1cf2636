/** What stands for a secret in all that people and models are shown. */
export const MASK = '[redacted]';
