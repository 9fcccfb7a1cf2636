import type { Language } from '../i18n/text.ts';
import type { Pages } from './api.ts';

export interface Query {
  language: Language;
  /** Words to look for, or empty. */
  q: string;
  before?: string;
}

export type PageMakers = { [Name in keyof Pages]: (query: Query) => Pages[Name] | Promise<Pages[Name]> };
