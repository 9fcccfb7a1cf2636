// Turns a plugin's exports into tools.
// Declared effects are added to `external`, so they can only make the policy stricter.
import { mkdirSync } from 'node:fs';
import { z } from 'zod';
import { PLUGIN_NAME, type PluginConfig } from '../../config/schema/hooks.ts';
import { code } from '../../i18n/markdown.ts';
import { messageOf } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import { expandHome, realPath, tildePath } from '../../system/paths.ts';
import type { Effect, Tool } from '../../tools/contract.ts';
import { externalPreview, faultFor } from '../../tools/external.ts';
import type { PluginModule } from './module.ts';
import { inputOf } from './schema.ts';

const exportedTools = z
  .array(
    z.object({
      name: z.string().max(64).regex(PLUGIN_NAME, 'Use letters and digits, joined by a single - or _'),
      description: z.string().min(1).max(4000),
      keywords: z.string().optional(),
      inputSchema: z.looseObject({ type: z.literal('object') }),
    }),
  )
  .refine((tools) => new Set(tools.map(({ name }) => name)).size === tools.length, 'Two tools have the same name');

/** Leaves out the effects that change what a card is or what its answer does, such as a question or a wider scope. */
const declaredEffects = z
  .array(
    z.discriminatedUnion('kind', [
      z.object({ kind: z.literal('read'), path: z.string().min(1), recursive: z.boolean().optional() }),
      z.object({ kind: z.literal('write'), path: z.string().min(1) }),
      z.object({ kind: z.literal('shell'), command: z.string().min(1), cwd: z.string().default('.') }),
      z.object({ kind: z.enum(['send', 'save']) }),
    ]),
  )
  // Rules look at one command line for each call.
  .refine((all) => all.filter(({ kind }) => kind === 'shell').length < 2, 'Join its commands into one shell effect');

type Declared = z.output<typeof declaredEffects>[number];

export interface LoadedPlugin {
  name: string;
  prefix: string;
  config: PluginConfig;
  module: PluginModule;
  /** Changes when its settings or its main file do. */
  version: string;
}

function validate<Value>(schema: z.ZodType<Value>, value: unknown, what: string): Value {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new Error(`Its "${what}" are not valid.\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}

function resolvePaths(effect: Declared, cwd: string): Declared {
  const real = (path: string): string => realPath(expandHome(path), cwd);
  if (effect.kind === 'shell') return { ...effect, cwd: real(effect.cwd) };
  return 'path' in effect ? { ...effect, path: real(effect.path) } : effect;
}

function describeEffect(effect: Declared): Text {
  if (effect.kind === 'shell') return t(`Says it runs ${code(effect.command)}`, `声明会运行 ${code(effect.command)}`);
  if (effect.kind === 'send') return t('Says it sends a message', '声明会发送消息');
  if (!('path' in effect)) return t('Says it stores something', '声明会保存内容');
  const path = code(tildePath(effect.path));
  return effect.kind === 'read'
    ? t(`Says it reads ${path}`, `声明会读取 ${path}`)
    : t(`Says it changes ${path}`, `声明会修改 ${path}`);
}

export function toolsOf({ name: plugin, prefix, config, module, version }: LoadedPlugin, exported: unknown): Tool[] {
  const pluginError = (why: string): Error => new Error(`The plugin ${plugin} failed. ${why}`);
  return validate(exportedTools, exported, 'tools').map(({ name: tool, description, keywords, inputSchema }) => ({
    name: prefix + tool,
    description,
    keywords,
    schema: inputSchema,
    input: inputOf(inputSchema),
    plan: (input, { cwd, folder, audience }) => {
      const context = { cwd, folder, audience };
      let declared: Declared[];
      try {
        const claims = validate(declaredEffects, module.effects({ tool, input, context }), 'effects');
        declared = claims.map((effect) => resolvePaths(effect, cwd));
      } catch (error) {
        throw pluginError(faultFor(audience, messageOf(error)));
      }
      return {
        title: t(`Plugin ${plugin}: ${tool}`, `插件 ${plugin}：${tool}`),
        subject: `${plugin}: ${tool}`,
        effects: [{ kind: 'external' }, ...declared] satisfies Effect[],
        preview: () => externalPreview(input, version, declared.map(describeEffect)),
        run: async (signal) => {
          // A session has no folder until something needs it.
          mkdirSync(folder, { recursive: true });
          const request = { tool, input, context: { ...context, settings: config.settings } };
          const outcome = await module.run(request, config.timeoutSeconds * 1000, signal).catch((error: unknown) => {
            throw pluginError(messageOf(error));
          });
          if ('cutOff' in outcome)
            return { text: `The plugin ${plugin} gave no result. ${outcome.cutOff}`, failed: true, cutOff: true };
          const { value } = outcome;
          return { text: typeof value === 'string' ? value : value === null ? 'Done.' : JSON.stringify(value) };
        },
      };
    },
  }));
}
