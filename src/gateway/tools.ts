// The built-in tools, one line for each family.
import type { Gate } from '../approval/gate.ts';
import type { Config } from '../config/schema.ts';
import type { Outbox } from '../outbox/outbox.ts';
import type { Database } from '../store/database.ts';
import { zoneName } from '../system/calendar.ts';
import { askUser } from '../tools/chat/ask-user.ts';
import type { FileSender } from '../tools/chat/file-sender.ts';
import { sendFile } from '../tools/chat/send-file.ts';
import { sendNotification } from '../tools/chat/send-notification.ts';
import type { Tool } from '../tools/contract.ts';
import { fileTools } from '../tools/files/index.ts';
import type { Journal } from '../tools/files/journal.ts';
import type { BackgroundProcesses } from '../tools/shell/background.ts';
import { type Confine, confinement } from '../tools/shell/confinement.ts';
import { shellTools } from '../tools/shell/index.ts';
import { systemInfo } from '../tools/system-info.ts';

interface Dependencies {
  db: Database;
  config(): Config;
  gate: Gate;
  outbox: Outbox;
  journal: Journal;
  background: BackgroundProcesses;
  files: FileSender;
  /** Without the gateway's secrets. */
  env(): NodeJS.ProcessEnv;
}

export function commandConfinement({ config, gate, env }: Pick<Dependencies, 'config' | 'gate' | 'env'>): Confine {
  return confinement({ isOn: () => config().sandbox.commands, places: () => gate.privatePlaces(), env });
}

export function builtInTools(deps: Dependencies): Tool[] {
  const { db, config, gate, outbox, journal, background, files, env } = deps;
  return [
    ...fileTools(db, journal),
    ...shellTools({ env, screen: (...given) => gate.screen(...given), background, confine: commandConfinement(deps) }),
    askUser,
    sendFile(files),
    sendNotification(outbox, config),
    systemInfo(() => zoneName(config().timezone)),
  ];
}
