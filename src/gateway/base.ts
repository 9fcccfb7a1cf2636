// What is opened before anything else: the home, its lock, the config, the log and the database.
import { join } from 'node:path';
import type { Logger } from 'pino';
import { openHome } from '../config/home.ts';
import type { Config } from '../config/schema.ts';
import { ConfigStore } from '../config/store.ts';
import { machineLanguage } from '../i18n/text.ts';
import { Chats } from '../outbox/chats.ts';
import { Outbox } from '../outbox/outbox.ts';
import { Database } from '../store/database.ts';
import { isOutage } from '../store/faults.ts';
import { Alarms } from '../system/alarms.ts';
import { createLog } from '../system/log.ts';
import { lockHome } from './lock.ts';

export interface Base {
  home: string;
  store: ConfigStore;
  config(): Config;
  /** Reloads the file first if it has changed. */
  freshConfig(): Config;
  mask(text: string): string;
  maskUnfinished(text: string): string;
  log: Logger;
  db: Database;
  alarms: Alarms;
  /** The ports that the gateway itself listens on, which no tool may reach. */
  ports: Set<number>;
  chats: Chats;
  outbox: Outbox;
  close(): void;
}

/** Throws a `Problem` if the config is broken or another gateway has the home. */
export function openBase(env: NodeJS.ProcessEnv, logsToStderr: (config: Config) => boolean): Base {
  const home = openHome(env);
  // First, since a running gateway may still be using the last valid config.
  const unlock = lockHome(home);
  const store = new ConfigStore(home, env);
  const config = (): Config => store.current;
  const mask = (text: string): string => store.secrets.mask(text);
  const log = createLog({ folder: join(home, 'logs'), level: config().logLevel, stderr: logsToStderr(config()), mask });
  const db = new Database(join(home, 'nodgate.db'));
  db.on('callbackError', (error) => log.error({ err: error }, 'a task after a commit failed'));
  const alarms = new Alarms((error) => {
    log.error({ err: error }, 'a timed task failed');
    return isOutage(error);
  });
  return {
    ...{ home, store, config, mask, log, db, alarms },
    maskUnfinished: (text) => store.secrets.maskUnfinished(text),
    ports: new Set(),
    freshConfig: () => store.refresh(),
    chats: new Chats(db, config, machineLanguage(env)),
    outbox: new Outbox(db, mask),
    close: () => {
      store.close();
      alarms.clear();
      db.close();
      unlock();
    },
  };
}
