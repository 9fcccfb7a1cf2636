export const FILE_TABLES = ``;
