// The two programs that are compared. `prepare` gives the arguments and environment that point one at the servers.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const TOKEN = '1:bench-token-for-the-loopback-server';
const API_KEY = 'bench-key-for-the-loopback-server';
const MODEL = 'claude-sonnet-5-6';

export const gateway = {
  name: 'Nodgate',
  script: fileURLToPath(new URL('../dist/cli/main.js', import.meta.url)),
  prepare({ folder, apiRoot, baseUrl, owners }) {
    const home = join(folder, '.nodgate');
    const config = {
      providers: { anthropic: { type: 'anthropic', apiKey: API_KEY, baseUrl } },
      defaults: { model: `anthropic/${MODEL}` },
      channels: { telegram: { token: TOKEN, apiRoot, allowFrom: owners.map(String) } },
    };
    mkdirSync(home, { mode: 0o700 });
    writeFileSync(join(home, 'config.json'), JSON.stringify(config), { mode: 0o600 });
    return { args: ['start'], env: { NODGATE_HOME: home } };
  },
};

export const bareBot = {
  name: 'Bare bot',
  script: fileURLToPath(new URL('bare-bot.mjs', import.meta.url)),
  prepare: ({ apiRoot, baseUrl }) => ({
    args: [],
    env: {
      TELEGRAM_BOT_TOKEN: TOKEN,
      TELEGRAM_API_ROOT: apiRoot,
      ANTHROPIC_API_KEY: API_KEY,
      ANTHROPIC_BASE_URL: baseUrl,
      MODEL,
    },
  }),
};
