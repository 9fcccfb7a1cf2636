export const MEMORY_TABLES = ``;
