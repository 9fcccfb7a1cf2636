// Checks the layout that docs/architecture.md describes: imports point one way and form no cycle, the core knows
// no feature and no platform, and no feature knows another. Imports of types count too.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

const BASE = ['store/', 'config/', 'i18n/', 'system/'];
const SENDING = ['outbox/', 'channels/contract.ts'];
const AGENT = ['agent/', 'sandbox/', 'checkpoints/', 'approval/', 'tools/', 'documents/', ...SENDING];
const CORE = ['gateway/', 'console/', 'commands/', 'checks/', 'channels/', 'notify/', ...AGENT];

/** What each folder of src/ may import, besides itself and the base. */
const MAY_IMPORT = {
  cli: ['features/', ...CORE],
  features: CORE,
  gateway: CORE,
  console: ['commands/', 'checks/', 'channels/', 'notify/', ...AGENT],
  checks: ['channels/', 'notify/', ...AGENT],
  commands: AGENT,
  agent: AGENT,
  sandbox: ['checkpoints/', 'approval/', 'tools/', ...SENDING],
  checkpoints: ['approval/', 'tools/', ...SENDING],
  approval: ['tools/contract.ts', 'tools/files/disk.ts', ...SENDING],
  tools: ['documents/', ...SENDING],
  documents: [],
  outbox: ['channels/contract.ts', 'channels/markdown/'],
  notify: ['channels/contract.ts', 'channels/markdown/'],
  channels: [],
  store: [],
  config: [],
  i18n: [],
  system: [],
};

/** The console's page runs in a browser, and knows the gateway only by its API. It reads Markdown as the chats do. */
const PAGE_MAY_IMPORT = [
  'console/page/',
  'console/api.ts',
  'console/feature-api.ts',
  'console/settings-api.ts',
  'i18n/',
  'channels/markdown/',
];

const PLATFORM = /telegram|discord|slack|wechat|feishu|dingtalk|wecom|onebot/i;
const MAY_NAME_PLATFORMS =
  /^(channels\/((list|logins|setups)\.ts|(?!markdown\/|kit\/)[^/]+\/)|notify\/|config\/schema|console\/page\/kit\/channel-names)/;

function mayImport(file, target) {
  const [folder, name] = file.split('/');
  if (file === 'features/list.ts' && target.startsWith('features/')) return /^features\/[^/]+\/index\.ts$/.test(target);
  // Each feature is a folder of its own, so it may import itself but not its neighbours.
  const own = folder === 'features' ? `features/${name}/` : `${folder}/`;
  const allowed = file.startsWith('console/page/') ? PAGE_MAY_IMPORT : [own, ...BASE, ...MAY_IMPORT[folder]];
  return allowed.some((prefix) => target.startsWith(prefix));
}

function faultsIn(file, { source, imports }) {
  if (!MAY_IMPORT[file.split('/')[0]]) return ['is in a folder that this check does not know'];
  const faults = imports.filter((target) => !mayImport(file, target)).map((target) => `may not import ${target}`);
  const named = MAY_NAME_PLATFORMS.test(file) ? null : PLATFORM.exec(source);
  return named ? [...faults, `names a platform: ${named[0]}`] : faults;
}

function cyclesIn(modules) {
  const [cycles, finished] = [[], new Set()];
  const visit = (file, path) => {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file]);
    else if (!finished.has(file)) {
      for (const target of modules.get(file)?.imports ?? []) visit(target, [...path, file]);
      finished.add(file);
    }
  };
  for (const file of modules.keys()) visit(file, []);
  return cycles;
}

function read(file) {
  const source = readFileSync(`src/${file}`, 'utf8');
  const paths = [...source.matchAll(/(?:from|import)\s*\(?\s*'(\.[^']+)'/g)].map(([, path]) => path);
  return { source, imports: [...new Set(paths.map((path) => posix.join(posix.dirname(file), path)))] };
}

const modules = new Map(
  readdirSync('src', { recursive: true })
    .map((name) => name.replaceAll('\\', '/'))
    .filter((name) => /\.tsx?$/.test(name))
    .map((file) => [file, read(file)]),
);
const faults = [
  ...[...modules].flatMap(([file, module]) => faultsIn(file, module).map((fault) => `src/${file} ${fault}`)),
  ...cyclesIn(modules).map((cycle) => `import cycle: ${cycle.join(' → ')}`),
];
console.log(faults.length ? faults.join('\n') : `Imports point one way in ${modules.size} files.`);
process.exitCode = faults.length ? 1 : 0;
