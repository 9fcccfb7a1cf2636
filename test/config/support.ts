import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { ConfigStore } from '../../src/config/store.ts';
import { Problem } from '../../src/i18n/problem.ts';
import { scratchFolder } from '../support/util.ts';

export const BOT_TOKEN = '7012345678:AAF3kd9s0QmZx81Lp-Vb_72hYtRw5eNc4uI';
export const API_KEY = 'sk-ant-api03-Zq81mVx72LpTn04RbYc5';

const contents = (config) => (typeof config === 'string' || Buffer.isBuffer(config) ? config : JSON.stringify(config));

/** A store on a fresh home. `config` is a text, bytes, or an object to write as JSON. */
export function open(config, { env = {}, dotenv = undefined, home = scratchFolder() } = {}) {
  const file = join(home, 'config.json');
  const save = (next) => writeFileSync(file, contents(next));
  if (config !== undefined) save(config);
  if (dotenv !== undefined) writeFileSync(join(home, '.env'), dotenv);
  const store = new ConfigStore(home, env);
  onTestFinished(() => store.close());
  return { store, home, file, save, text: () => readFileSync(file, 'utf8') };
}

export const loaded = (config, options?) => open(config, options).store.current;

/** The bilingual text of the `Problem` that `act` throws. */
export function problemFrom(act) {
  try {
    act();
  } catch (error) {
    if (error instanceof Problem) return error.text;
    throw error;
  }
  throw new Error('Nothing was refused');
}

export const refusal = (config, options?) => problemFrom(() => open(config, options));
