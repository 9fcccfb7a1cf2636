import type { ConsoleParts } from '../../parts.ts';
import type { SettingsPage } from '../contract.ts';
import { Logins } from '../logins.ts';
import { approvalsPage } from './approvals.ts';
import { chatAppsPage } from './chat-apps.ts';
import { guidePage } from './guide.ts';
import { modelsPage } from './models.ts';
import { noticesPage } from './notices.ts';
import { generalPage, sandboxPage, spendingPage } from './simple.ts';

/** Every page, in the order in which they are listed. `added` are the features'. */
export function allPages(parts: ConsoleParts, added: SettingsPage[]): SettingsPage[] {
  const deps = { ...parts, logins: new Logins(parts) };
  return [
    guidePage(deps),
    modelsPage(deps),
    chatAppsPage(deps),
    approvalsPage(deps),
    noticesPage(deps),
    spendingPage,
    sandboxPage(deps),
    ...added,
    generalPage,
  ];
}
