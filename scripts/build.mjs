// Bundles src/ into dist/. Node opens a few chunks much faster than hundreds of modules, and whatever
// the source imports on first use stays a chunk of its own. Types are checked by `npm run check`.
import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { build } from 'rolldown';
import { build as buildPage } from 'vite';

/** Libraries of many modules that the first reply needs. What they import is bundled with them. */
const BUNDLED = ['zod', 'unbash', '@anthropic-ai/sdk'];
/** Each gets one chunk, of all that it imports and those before it do not. So a light command never loads the gateway. */
const LIGHTEST_FIRST = ['output', 'hook', 'mcp', 'status', 'start'];

const isBundled = (id, importer) =>
  /^\./.test(id) || isAbsolute(id) || BUNDLED.includes(id) || !importer.endsWith('.ts');
const forNode = { platform: 'node', external: (id, importer = '') => isBuiltin(id) || !isBundled(id, importer) };

const DRAFT = 'dist/draft';
const ENTRY = join('cli', 'main.js');
/** Stands for the build's folder until its content, and so its name, is known. See src/system/build.ts. */
const FOLDER = 'unnamed-build';

/** Sends each `import()` of our own code through `loadChunk`. */
const guardImports = {
  name: 'guard-imports',
  transform(code, id) {
    if (!id.endsWith('.ts')) return;
    const guarded = code.replace(/(?<!typeof )\bimport\('(\.[^']+)'\)/g, (call, path) => {
      const key = relative('src', resolve(dirname(id), path));
      return `loadChunk(${JSON.stringify(key)}, () => ${call})`;
    });
    if (guarded !== code)
      return `${guarded}\nimport { loadChunk } from ${JSON.stringify(resolve('src/system/build.ts'))};`;
  },
};

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => statSync(join(folder, name)).isFile())
    .sort();

/** Saves the licences of each package that has code in the build, with those of the code that it has taken in. */
const copyLicences = {
  name: 'copy-licences',
  generateBundle(_options, bundle) {
    const paths = Object.values(bundle).flatMap(({ moduleIds = [] }) => moduleIds.map((id) => relative('.', id)));
    const packageOf = (path) => /node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path.replaceAll(sep, '/'))?.[1] ?? [];
    for (const name of new Set(paths.flatMap(packageOf))) {
      const files = readdirSync(`node_modules/${name}`, { recursive: true }).filter((file) => /LICENSE/.test(file));
      const texts = files.sort().map((file) => readFileSync(join('node_modules', name, file), 'utf8'));
      this.emitFile({ type: 'asset', fileName: `${FOLDER}/licences/${name}.txt`, source: texts.join('\n\n') });
    }
  },
};

/** Moves the draft into dist/, the entry last. A gateway that runs the same build never finds a file missing. */
function install() {
  const hash = createHash('sha256').update(readFileSync('package.json'));
  const files = filesIn(DRAFT);
  for (const name of files) hash.update(name).update(readFileSync(join(DRAFT, name)));
  const named = (text) => text.replaceAll(FOLDER, `build-${hash.copy().digest('hex').slice(0, 12)}`);
  writeFileSync(join(DRAFT, ENTRY), named(readFileSync(join(DRAFT, ENTRY), 'utf8')));
  chmodSync(join(DRAFT, ENTRY), 0o755);
  for (const name of [...files.filter((each) => each !== ENTRY), ENTRY]) {
    mkdirSync(dirname(join('dist', named(name))), { recursive: true });
    renameSync(join(DRAFT, name), join('dist', named(name)));
  }
  const kept = new Set(files.map((name) => named(name).split(sep)[0]));
  for (const name of readdirSync('dist')) if (!kept.has(name)) rmSync(join('dist', name), { recursive: true });
}

rmSync(DRAFT, { recursive: true, force: true });
await build({
  ...forNode,
  plugins: [guardImports, copyLicences],
  input: { 'cli/main': 'src/cli/main.ts' },
  output: {
    dir: DRAFT,
    // One Chinese character would make V8 keep the whole chunk at two bytes a character.
    charset: 'ascii',
    comments: { jsdoc: false, annotation: false },
    // As deep as the source folders, so that `../..` is the package from either.
    chunkFileNames: `${FOLDER}/[name].js`,
    codeSplitting: {
      groups: LIGHTEST_FIRST.map((name) => ({ name, test: new RegExp(`src[\\\\/]cli[\\\\/]${name}\\.ts$`) })),
    },
  },
});
// These run as processes of their own.
await build({
  ...forNode,
  input: filesIn('src').flatMap((name) => (name.endsWith('.entry.ts') ? join('src', name) : [])),
  output: {
    dir: join(DRAFT, FOLDER),
    chunkFileNames: 'host-chunk-[name].js',
  },
});
// Vite would follow the shell's value, and the same source must give the same build.
process.env.NODE_ENV = 'production';
await buildPage({
  root: 'src/console/page',
  configFile: false,
  logLevel: 'warn',
  build: {
    outDir: resolve(DRAFT, FOLDER, 'console'),
    emptyOutDir: false,
    // The first with light-dark() and nested CSS.
    target: ['chrome123', 'firefox120', 'safari17.5'],
    // The content policy allows nothing inline.
    assetsInlineLimit: 0,
    modulePreload: false,
    license: { fileName: 'LICENSES.md' },
  },
});
install();
