// The tools that describe an agent's own calls to the gate. Each has the name of the tool that it matches, so the same modes,
// rules, grants and hooks apply. Its `run` only lets the agent go ahead.
import { z } from 'zod';
import type { Core } from '../../gateway/core.ts';
import { clipped } from '../../i18n/format.ts';
import { code, plain, revealed } from '../../i18n/markdown.ts';
import { type Text, t } from '../../i18n/text.ts';
import { judgeUrl, webAddress } from '../../system/addresses.ts';
import { proxyFor } from '../../system/http.ts';
import { isFolder, tildePath } from '../../system/paths.ts';
import { realNetwork, routeTo } from '../../system/route.ts';
import {
  type CallContext,
  defineTool,
  type Effect,
  type Plan,
  type Tool,
  type ToolResult,
} from '../../tools/contract.ts';
import { resolvePath } from '../../tools/files/disk.ts';
import { changePreview } from './change-preview.ts';

export interface StandInDependencies extends Pick<Core, 'gate' | 'toolbox' | 'ports' | 'config'> {
  label: string;
  /** Secret files are hidden from the agent, so a search cannot show one. */
  hidesSecrets: boolean;
  letRun(context: CallContext, signal: AbortSignal): Promise<ToolResult>;
}

const paths = z.array(z.string().min(1)).min(1);
const change = z.object({ path: z.string(), before: z.string().optional(), after: z.string() });

function notCleared(effects: Effect[], { found }: CallContext): Effect[] {
  const cleared = new Set(found.map((effect) => JSON.stringify(effect)));
  return effects.filter((effect) => !cleared.has(JSON.stringify(effect)));
}

const secret = (path: string): Effect => ({ kind: 'secret', path });

/** `check` finds what the plan could not know. If there is any, the call is judged again before the agent may go on. */
function runAfter(
  { letRun }: StandInDependencies,
  context: CallContext,
  check?: (signal: AbortSignal) => Promise<Effect[]>,
): Plan['run'] {
  return async (signal) => {
    const needs = notCleared((await check?.(signal)) ?? [], context);
    return needs.length > 0 ? { text: '', needs } : letRun(context, signal);
  };
}

function command(deps: StandInDependencies): Omit<Tool, 'name'> {
  const { gate, label, hidesSecrets } = deps;
  return defineTool({
    name: '',
    description: '',
    editable: 'command',
    input: z.object({
      command: z.string().min(1),
      cwd: z.string().optional(),
      purpose: z.string().optional(),
      background: z.boolean().optional(),
    }),
    plan: ({ command: line, cwd: given = '.', purpose = '', background }, context) => {
      const cwd = resolvePath(given, context);
      const [folder, words] = [code(tildePath(cwd)), plain(revealed(clipped(purpose, 120)))];
      const lines: Text[] = [
        background
          ? t(`In ${folder}, in the background`, `目录：${folder}，后台运行`)
          : t(`In ${folder}`, `目录：${folder}`),
      ];
      if (words) lines.push(t(`${label} says: “${words}”`, `${label} 的说明：“${words}”`));
      return {
        title: t('Run a command', '运行命令'),
        subject: line,
        effects: [
          { kind: 'shell', command: line, cwd, unconfined: true },
          ...(background ? [{ kind: 'background' } as const] : []),
        ],
        preview: () => ({ block: { language: 'sh', text: line }, lines }),
        // Its line cannot be made to skip secret files, as one of ours is.
        run: runAfter(deps, context, async (signal) => {
          const { needs, skipped } = await gate.screen(line, { ...context, cwd }, signal);
          return hidesSecrets ? needs.filter(({ kind }) => kind !== 'secret') : [...needs, ...skipped.map(secret)];
        }),
      };
    },
  });
}

function reading(deps: StandInDependencies, name: string): Omit<Tool, 'name'> {
  const title = name === 'read_file' ? t('Read a file', '读取文件') : t('Search files', '搜索文件');
  return defineTool({
    name,
    description: '',
    input: z.object({ paths, pattern: z.string().optional() }),
    plan: (input, context) => {
      const real = input.paths.map((path) => resolvePath(path, context));
      const trees = name === 'find_files' ? [] : real.filter(isFolder);
      const subject = real.map((path) => tildePath(path)).join(', ');
      return {
        title,
        subject,
        effects: real.map((path) => ({ kind: 'read', path, recursive: isFolder(path) })),
        preview: () => ({ block: { language: '', text: [subject, input.pattern].filter(Boolean).join('\n') } }),
        run: runAfter(deps, context, async (signal) =>
          deps.hidesSecrets ? [] : (await deps.gate.secrets.findAll(trees, signal)).files.map(secret),
        ),
      };
    },
  });
}

function changing(deps: StandInDependencies, name: string): Omit<Tool, 'name'> {
  return defineTool({
    name,
    description: '',
    input: z.object({
      paths,
      changes: z.array(change),
      everywhere: z.boolean().optional(),
      action: z.string().optional(),
    }),
    plan: ({ paths: given, changes, everywhere, action }, context) => {
      const real = [...new Set(given.map((path) => resolvePath(path, context)))];
      const resolved = changes.map((each) => ({ ...each, path: resolvePath(each.path, context) }));
      const titles: Record<string, Text> = {
        delete: t('Delete a file', '删除文件'),
        move: t('Move a file', '移动文件'),
      };
      return {
        title:
          titles[action ?? ''] ??
          (name === 'write_file' ? t('Write a file', '写入文件') : t('Edit a file', '修改文件')),
        subject: real.map((path) => tildePath(path)).join(', '),
        effects: real.map((path) => ({ kind: 'write', path })),
        preview: () => changePreview(real, resolved, everywhere === true, context),
        run: runAfter(deps, context),
      };
    },
  });
}

function fetching(deps: StandInDependencies): Omit<Tool, 'name'> {
  const network = realNetwork(deps.ports, (url) => proxyFor(url.href, deps.config().fetch.proxy));
  return defineTool({
    name: '',
    description: '',
    input: z.object({ url: z.string() }),
    plan: (input, context) => {
      const url = webAddress(input.url);
      const shown = judgeUrl(url, network.machine());
      return {
        title: t('Fetch a page', '读取网页'),
        subject: url.href,
        effects: [{ kind: 'fetch', url: url.href, ...shown }],
        preview: () => ({ block: { language: '', text: url.href } }),
        run: runAfter(deps, context, async (signal) => {
          const { reach, addresses } = await routeTo(url, network, signal).catch(() => shown);
          return reach === shown.reach ? [] : [{ kind: 'fetch', url: url.href, reach, addresses }];
        }),
      };
    },
  });
}

function searching({ letRun }: StandInDependencies): Omit<Tool, 'name'> {
  return defineTool({
    name: '',
    description: '',
    input: z.object({ query: z.string() }),
    plan: ({ query }, context) => ({
      title: t('Search the web', '搜索网页'),
      subject: query,
      effects: [],
      run: async (signal) => {
        const result = await letRun(context, signal);
        return { ...result, links: { urls: result.text.match(/https?:\/\/[^\s"'<>)\]]+/g) ?? [] } };
      },
    }),
  });
}

/** A tool of one of its own MCP servers, or a request that could not be read. The card shows its input as it came. */
function other(deps: StandInDependencies, name: string): Omit<Tool, 'name'> {
  const isMcp = name.startsWith('mcp__');
  return defineTool({
    name,
    description: '',
    input: z.looseObject({ title: z.string().default(name), paths: z.array(z.string()).default([]) }),
    plan: ({ title, paths: named }, context) => ({
      title: t(`${deps.label} asks to use a tool`, `${deps.label} 请求使用工具`),
      subject: title,
      // What it does with a path is unknown, so a protected one is refused.
      effects: [
        { kind: isMcp ? 'external' : 'consent' },
        ...named.map((path): Effect => ({ kind: 'write', path: resolvePath(path, context) })),
      ],
      run: runAfter(deps, context),
    }),
  });
}

export function standInFor(name: string, deps: StandInDependencies): Tool {
  const makers: Record<string, typeof other> = {
    run_bash: command,
    ...{ read_file: reading, search_files: reading, find_files: reading },
    ...{ edit_file: changing, write_file: changing },
    ...{ web_fetch: fetching, web_search: searching },
  };
  return { ...(makers[name] ?? other)(deps, name), name, covers: deps.toolbox.get(name)?.covers };
}
