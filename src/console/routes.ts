// The types for adding a page or a route to the console's server.
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Submit } from '../channels/web/channel.ts';
import type { Language } from '../i18n/text.ts';
import type { FeaturePages } from './feature-api.ts';
import type { SettingsPage } from './settings/contract.ts';

export interface Query {
  language: Language;
  /** Words to look for, or empty. */
  q: string;
  before?: string;
}

/** For each page's name, the function that returns its JSON. */
export type PageHandlers<Pages> = { [Name in keyof Pages]: (query: Query) => Pages[Name] | Promise<Pages[Name]> };

export interface RequestContext {
  request: IncomingMessage;
  response: ServerResponse;
  /** What follows the route's name in the path. */
  name: string;
  parameters: URLSearchParams;
  query: Query;
  submit: Submit;
}

/** What it returns is sent as JSON, unless it has already written the response. */
export type Route = (context: RequestContext) => unknown;

/** What a feature adds to the console's API. Import the code behind it on first use. */
export interface ConsoleRoutes {
  /** Each answers `GET /api/<name>`. */
  pages?: Partial<PageHandlers<FeaturePages>>;
  /** By method and name, such as `PUT things/*`. */
  routes?: Record<string, Route>;
  /** Its page under Settings. */
  settings?(): Promise<SettingsPage>;
}
