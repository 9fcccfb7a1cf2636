// Reads the schema itself, so that nothing else keeps a list of keys or of secrets.
import { z } from 'zod';
import type { Secrecy } from './fields.ts';
import { configSchema } from './schema.ts';

export type Path = readonly (string | number)[];

/** A schema and all that it wraps, outermost first. */
function layers(schema: z.core.$ZodType | undefined): z.core.$ZodType[] {
  if (!schema) return [];
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if (def.type === 'pipe') return [schema, ...layers(def.out)];
  return 'innerType' in def ? [schema, ...layers(def.innerType)] : [schema];
}

function childOf(parent: z.core.$ZodType | undefined, key: string | number): z.core.$ZodType | undefined {
  const schema = layers(parent).at(-1);
  if (schema instanceof z.ZodObject) return Object.hasOwn(schema.shape, key) ? schema.shape[key] : undefined;
  if (schema instanceof z.ZodRecord) return schema.valueType;
  return schema instanceof z.ZodArray ? schema.element : undefined;
}

function layersAt(path: Path): z.core.$ZodType[] {
  return layers(path.reduce(childOf, configSchema));
}

/** The keys that the section at `path` may have. */
export function keysAt(path: Path): string[] {
  const schema = layersAt(path).at(-1);
  return schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
}

export function secrecyAt(path: Path): Secrecy | undefined {
  return layersAt(path)
    .map((schema) => z.globalRegistry.get(schema)?.secrecy as Secrecy | undefined)
    .find(Boolean);
}

/** What the schema says about one setting. */
export interface Shape {
  type: z.core.$ZodTypeDef['type'];
  description?: string;
  /** Its default. */
  fallback?: unknown;
  isRequired: boolean;
  choices?: string[];
}

/** Nothing if there is no such setting. */
export function shapeAt(path: Path): Shape | undefined {
  const all = layersAt(path);
  const defs = all.map((schema) => (schema as z.core.$ZodTypes)._zod.def);
  const inner = defs.at(-1);
  return (
    inner && {
      type: inner.type,
      description: all.map((schema) => z.globalRegistry.get(schema)?.description).find(Boolean),
      fallback: defs.find((def) => def.type === 'default')?.defaultValue,
      isRequired: !defs.some(({ type }) => ['optional', 'default', 'prefault'].includes(type)),
      choices: inner.type === 'enum' ? Object.keys(inner.entries) : undefined,
    }
  );
}

export function valueAt(settings: unknown, path: Path): unknown {
  return path.reduce(
    (at, key) => (typeof at === 'object' && at && Object.hasOwn(at, key) ? Reflect.get(at, key) : undefined),
    settings,
  );
}

/** A copy of `value` with every string in it passed through `change`. */
export function mapStrings(value: unknown, change: (text: string, path: Path) => string, path: Path = []): unknown {
  if (typeof value === 'string') return change(value, path);
  if (Array.isArray(value)) return value.map((entry, index) => mapStrings(entry, change, [...path, index]));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, entry]) => [key, mapStrings(entry, change, [...path, key])]),
  );
}
