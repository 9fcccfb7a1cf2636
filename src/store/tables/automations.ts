export const AUTOMATIONS_TABLES = ``;
