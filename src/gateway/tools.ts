// The built-in tools, one line for each family.
import { isOwnOutput } from '../agent/sessions/earlier-output.ts';
import { zoneName } from '../system/calendar.ts';
import { askUser } from '../tools/chat/ask-user.ts';
import { sendFile } from '../tools/chat/send-file.ts';
import { sendNotification } from '../tools/chat/send-notification.ts';
import type { Tool } from '../tools/contract.ts';
import { fileTools } from '../tools/files/index.ts';
import { shellTools } from '../tools/shell/index.ts';
import { systemInfo } from '../tools/system-info.ts';
import type { Core } from './core.ts';

export function builtInTools({
  db,
  config,
  gate,
  outbox,
  journal,
  jobs,
  files,
  sessions,
  env,
  confine,
  sandboxes,
}: Core): Tool[] {
  return [
    ...fileTools(db, journal),
    ...shellTools({
      env,
      screen: (...given) => gate.screen(...given),
      jobs,
      confine,
      enterSandbox: (...given) => sandboxes.enter(...given),
    }),
    askUser,
    sendFile(files, (path, context) => isOwnOutput(sessions, path, context)),
    sendNotification(outbox, config),
    systemInfo(() => zoneName(config().timezone)),
  ];
}
