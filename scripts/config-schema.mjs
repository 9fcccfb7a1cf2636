// Writes config/config.schema.json, which editors use to complete and check a config.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';

const REFERENCE = { type: 'string', pattern: '\\$\\{[A-Za-z_]\\w*\\}' };

/** Keys that a section's name or the environment can supply. */
const IMPLIED = ['type', 'token'];

/** Loosens what zod generated to what the loader takes. */
function asWritten({ secrecy: _, ...node }) {
  if (node.properties) {
    node.properties = Object.fromEntries(
      Object.entries(node.properties).map(([key, value]) => [key, asWritten(value)]),
    );
    const required = node.required?.filter((key) => !IMPLIED.includes(key) && !('default' in node.properties[key]));
    node.required = required?.length ? required : undefined;
  }
  if (node.additionalProperties) node.additionalProperties = asWritten(node.additionalProperties);
  if (node.type === 'object') return { ...node, default: undefined };
  if (!node.enum && !['number', 'integer', 'boolean'].includes(node.type)) return node;
  const { description, default: fallback, ...exact } = node;
  return { description, default: fallback, anyOf: [exact, REFERENCE] };
}

export function schemaText(configSchema) {
  const { $schema, properties, ...rest } = asWritten(z.toJSONSchema(configSchema, { target: 'draft-7' }));
  const schema = {
    $schema,
    title: 'Nodgate configuration',
    allowComments: true,
    allowTrailingCommas: true,
    ...rest,
    properties: { $schema: { type: 'string' }, ...properties },
  };
  return `${JSON.stringify(schema, null, 2)}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  // The test runner's loader reads the TypeScript source, so no build is needed first.
  const { createViteServer } = await import('vitest/node');
  const loader = await createViteServer({
    configFile: false,
    server: { middlewareMode: true, ws: false, watch: null },
  });
  const { configSchema } = await loader.ssrLoadModule('/src/config/schema.ts');
  writeFileSync('config/config.schema.json', schemaText(configSchema));
  await loader.close();
}
