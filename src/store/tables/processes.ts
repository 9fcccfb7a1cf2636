export const PROCESS_TABLES = ``;
