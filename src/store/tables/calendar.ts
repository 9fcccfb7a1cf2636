export const CALENDAR_TABLES = ``;
