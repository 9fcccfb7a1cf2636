export const MESSAGING_TABLES = ``;
