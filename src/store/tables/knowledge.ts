export const KNOWLEDGE_TABLES = ``;
