// A small fixed list of tools is always offered. The rest are found and called through two of them,
// so the list never changes and the first request stays small however many tools there are.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { nearest } from '../../config/nearest.ts';
import { defineTool, type RestrictedCaller, type Tool, type ToolSource } from '../../tools/contract.ts';
import type { CallBlock, ToolSpec } from '../models/contract.ts';
import { findTools } from '../tools/find-tools.ts';
import { unquoted, withInputNested, withoutBlanks } from './input-repair.ts';

const wrapped = z.object({ name: z.string(), input: z.record(z.string(), z.unknown()).default({}) });

export function specOf({ name, description, input, schema: given }: Tool): ToolSpec {
  if (given) return { name, description, schema: given };
  const { $schema: _, ...schema } = z.toJSONSchema(input, {
    io: 'input',
    // These bounds tell a model nothing, and would be paid for in every request.
    override: ({ jsonSchema }) => {
      for (const key of ['minLength', 'minItems'] as const) if (jsonSchema[key] === 1) delete jsonSchema[key];
      for (const key of ['minimum', 'exclusiveMinimum'] as const) if (jsonSchema[key] === 0) delete jsonSchema[key];
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return { name, description, schema };
}

/** What a rule's argument is compared with. */
const RULED_FIELDS = ['command', 'path', 'url'];

function sampleOf(schema: unknown, argument: string): unknown {
  const { type, enum: choices, items, required = [], properties = {} } = Object(schema);
  if (type === 'array') return [sampleOf(items, argument)];
  if (type !== 'object') return choices?.[0] ?? (type === 'string' ? argument : 1);
  const fields = Object.keys(properties).filter((field) => required.includes(field) || RULED_FIELDS.includes(field));
  return Object.fromEntries(fields.map((field) => [field, sampleOf(properties[field], argument)]));
}

export class Toolbox {
  readonly #added: Tool[] = [];
  readonly #sourceLists: (() => ToolSource[])[] = [];
  readonly #hashes = new Map<string, string>();
  #byName: Map<string, Tool> | undefined;
  #specs: ToolSpec[] | undefined;

  /** The model sees tools in the order of adding. Throws once the list has been used, since it must never change. */
  add(tools: Tool[]): void {
    if (this.#byName) throw new Error('tools must be added before the toolbox is used');
    this.#added.push(...tools);
  }

  /** `list` is called each time, so its sources can follow the config. */
  addSources(list: () => ToolSource[]): void {
    this.#sourceLists.push(list);
  }

  specs(): ToolSpec[] {
    this.#specs ??= [...this.#tools.values()].filter(({ listed }) => listed).map(specOf);
    return this.#specs;
  }

  /** Identifies an epoch: everything that comes before the history in a request. */
  hashWith(system: string): string {
    const hash =
      this.#hashes.get(system) ??
      createHash('sha256')
        .update(JSON.stringify([system, this.specs()]))
        .digest('hex');
    this.#hashes.set(system, hash);
    return hash;
  }

  get(name: string): Tool | undefined {
    const loaded = (): Tool[] => this.#sourcesOf(name).flatMap((source) => source.tools());
    return this.#tools.get(name) ?? loaded().find((tool) => tool.name === name);
  }

  /** Whether the name is one of a plugin's or a server's, loaded or not. */
  isExternal(name: string): boolean {
    return this.#sourcesOf(name).length > 0;
  }

  /** Of the built-in tools: all of them, or those that pass the test. */
  names(test: (tool: Tool) => boolean | undefined = () => true): string[] {
    return [...this.#tools.values()].filter(test).map(({ name }) => name);
  }

  barredFrom(caller: RestrictedCaller): string[] {
    return this.names(({ barredFrom }) => barredFrom?.includes(caller));
  }

  /** What the names of each plugin's and server's tools begin with. */
  prefixes(): string[] {
    return this.#sources().map(({ prefix }) => prefix);
  }

  /** Loads the source of a tool that is not built in, as after a restart. */
  async load(name: string, signal: AbortSignal): Promise<void> {
    if (!this.#tools.has(name)) await Promise.all(this.#sourcesOf(name).map((source) => source.load(signal)));
  }

  /** The call as it was meant, which is how rules, hooks and cards see it: for a `call_tool`, the inner one. */
  unwrap({ name: typed, input: written }: Pick<CallBlock, 'name' | 'input'>): { tool: string; input: unknown } {
    const name = typed.trim();
    const tool = this.get(name);
    const input = tool ? unquoted(written, tool.input) : written;
    const inner = name === callTool.name ? wrapped.safeParse(withInputNested(input)).data : undefined;
    return inner ? this.unwrap(inner) : { tool: name, input };
  }

  /** An input with `argument` in every field that is required or that rules look at, for trying a call against the policy. */
  sample(tool: Tool, argument: string): unknown {
    return sampleOf(specOf(tool).schema, argument);
  }

  /** The tool and its validated input. Throws what the model needs in order to get it right. */
  parse(name: string, input: unknown, tool = this.get(name)): { tool: Tool; input: unknown } {
    if (!tool) {
      const meant = nearest(
        name,
        this.names(({ externalOnly }) => !externalOnly),
      );
      throw new Error(
        `There is no tool named ${name}. ${meant ? `Did you mean ${meant}? If not, look` : 'Look'} for one with find_tools.`,
      );
    }
    const parsed = tool.input.safeParse(input);
    const valid = parsed.success ? parsed : tool.input.safeParse(withoutBlanks(input, tool.input));
    if (valid.success) return { tool, input: valid.data };
    throw new Error(`Invalid input.\n${z.prettifyError(valid.error)}\nSchema: ${JSON.stringify(specOf(tool).schema)}`);
  }

  get #tools(): Map<string, Tool> {
    if (this.#byName) return this.#byName;
    const findable = this.#added.filter(({ externalOnly }) => !externalOnly);
    const all = [...this.#added, findTools(findable, () => this.#sources(), specOf), callTool];
    this.#byName = new Map(all.map((tool) => [tool.name, tool]));
    return this.#byName;
  }

  #sources(): ToolSource[] {
    return this.#sourceLists.flatMap((list) => list());
  }

  #sourcesOf(name: string): ToolSource[] {
    return this.#sources().filter(({ prefix }) => name.startsWith(prefix));
  }
}

const callTool = defineTool({
  name: 'call_tool',
  description: 'Call a tool that is not in this list, as find_tools or a skill describes it.',
  input: wrapped,
  listed: true,
  plan: () => {
    throw new Error('call_tool is unwrapped before it is planned');
  },
});
