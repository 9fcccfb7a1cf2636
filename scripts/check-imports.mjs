// Checks that imports point one way, and that the core names no platform. See docs/architecture.md.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

const BASE = ['store/', 'config/', 'i18n/', 'system/'];
const SENDING = ['outbox/', 'channels/contract.ts'];
const AGENT = ['agent/', 'approval/', 'tools/', ...SENDING];
const GATEWAY = ['gateway/', 'console/', 'commands/', 'features/', 'channels/', 'notify/', ...AGENT];

/** What each folder of src/ may import, besides itself and the base. */
const MAY_IMPORT = {
  cli: GATEWAY,
  gateway: GATEWAY,
  features: GATEWAY,
  console: ['commands/', 'features/', 'channels/', ...AGENT],
  commands: AGENT,
  agent: AGENT,
  approval: ['tools/contract.ts', ...SENDING],
  tools: SENDING,
  outbox: ['channels/contract.ts', 'channels/markdown/'],
  notify: ['channels/contract.ts', 'channels/markdown/'],
  channels: [],
  store: [],
  config: [],
  i18n: [],
  system: [],
};

/** The console's page runs in a browser, and knows the gateway only by its API. It reads Markdown as the chats do. */
const PAGE_MAY_IMPORT = ['console/page/', 'console/api.ts', 'i18n/', 'channels/markdown/'];

const PLATFORM = /telegram|discord|wechat|feishu|dingtalk|wecom|onebot/i;
const MAY_NAME_PLATFORMS =
  /^(channels\/((list|logins|setups)\.ts|(?!markdown\/|kit\/)[^/]+\/)|notify\/|config\/schema|console\/page\/kit\/channel-names)/;

function faultsIn(file) {
  const folder = file.split('/')[0];
  if (!MAY_IMPORT[folder]) return [`is in a folder that this check does not know`];
  const source = readFileSync(`src/${file}`, 'utf8');
  const allowed = file.startsWith('console/page/') ? PAGE_MAY_IMPORT : [`${folder}/`, ...BASE, ...MAY_IMPORT[folder]];
  const faults = [...source.matchAll(/(?:from|import)\s*\(?'(\.[^']+)'/g)]
    .map(([, path]) => posix.join(posix.dirname(file), path))
    .filter((target) => !allowed.some((prefix) => target.startsWith(prefix)))
    .map((target) => `may not import ${target}`);
  const named = MAY_NAME_PLATFORMS.test(file) ? null : PLATFORM.exec(source);
  return named ? [...faults, `names a platform: ${named[0]}`] : faults;
}

const files = readdirSync('src', { recursive: true })
  .map((name) => name.replaceAll('\\', '/'))
  .filter((name) => /\.tsx?$/.test(name));
const faults = files.flatMap((file) => faultsIn(file).map((fault) => `src/${file} ${fault}`));
console.log(faults.length ? faults.join('\n') : `Imports point one way in ${files.length} files.`);
process.exitCode = faults.length ? 1 : 0;
