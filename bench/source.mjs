import { fileURLToPath } from 'node:url';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/** Imports modules of src/, bundled as the build does it: a test runner's loader slows every call between them. */
export async function loadSource(name, modules) {
  const { build } = await import('rolldown');
  const source = modules.map((module) => `export * from ${JSON.stringify(pathOf(`../src/${module}.ts`))};`).join('\n');
  // Under node_modules, where the bundle finds the packages that it imports, and as deep as a chunk in dist/.
  const file = pathOf(`../node_modules/.nodgate-bench/${name}.mjs`);
  await build({
    input: './entry',
    platform: 'node',
    external: /^[^./]/,
    plugins: [{ resolveId: (id) => (id === './entry' ? id : null), load: (id) => (id === './entry' ? source : null) }],
    output: { file, codeSplitting: false },
  });
  return import(file);
}
