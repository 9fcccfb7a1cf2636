export const HOOK_TABLES = '';
