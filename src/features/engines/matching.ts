// Which of Nodgate's tools an agent's call matches, and with what input. Rules, hooks and cards know it by that. Pure.
import type { MergedCall } from './acp/tool-calls.ts';

/** The name under which an agent is given Nodgate's MCP server. The owner may have given it `nodgate mcp` as "nodgate". */
export const OWN_SERVER = 'nodgate_chat';
/** How a stored call's id begins, if the agent runs it itself, and if one of Nodgate's tools does. */
export const [AGENTS_CALL, OWN_CALL] = ['acp_', 'own_'];
/** Stands for a call that matches no tool. */
export const UNREADABLE = 'engine_request';

export interface MatchedCall {
  name: string;
  input: Record<string, unknown>;
}

/**
 * - `harmless` does nothing by itself: the calls of a subagent, and those to Nodgate's own server, are judged one by one.
 * - `mode` asks to change its mode.
 */
export type Match = MatchedCall | 'harmless' | 'mode';

const HARMLESS =
  /^(Agent|Task|ListAgents|Skill|ToolSearch|TodoWrite|Task(Create|Get|List|Update|Output)|BashOutput|AskUserQuestion)$/;
const SHELLS = /(^|\/)(ba|z|da)?sh$/;

function textIn(input: Record<string, unknown>, ...keys: string[]): string | undefined {
  return keys.map((key) => input[key]).find((value): value is string => typeof value === 'string' && value !== '');
}

function mcpToolOf({
  name,
  title = '',
  kind,
  input,
}: MergedCall): { server: string; tool: string; input: unknown } | undefined {
  const [server, tool] = [textIn(input, 'server'), textIn(input, 'tool')];
  if (!name && server && tool && title.includes(server) && !input.command)
    return { server, tool, input: input.arguments };
  const named = /^mcp__(?<server>.+?)__(?<tool>.+)$/.exec(name ?? '');
  const titled =
    kind === 'other'
      ? (/^(?<tool>\S+) \((?<server>.+) MCP Server\)$/.exec(title) ??
        /^(?<server>nodgate_chat)_(?<tool>\w+)$/.exec(title))
      : null;
  const groups = (named ?? (name ? null : titled))?.groups;
  return groups?.server && groups.tool ? { server: groups.server, tool: groups.tool, input } : undefined;
}

function commandOf({ input, title }: MergedCall): string | undefined {
  const { command } = input;
  if (!Array.isArray(command)) return Object.keys(input).length === 0 ? title : textIn(input, 'command', 'cmd');
  const [program, flag, line, more] = command.map(String);
  if (SHELLS.test(program ?? '') && /^-l?c$/.test(flag ?? '') && more === undefined) return line;
  return command.map((word) => `'${String(word).replaceAll("'", "'\\''")}'`).join(' ');
}

/** Gemini CLI sends no input, and words these in the label. Nothing if the folder's name could end in two places. */
function inputInLabel({ label = '' }: MergedCall): Record<string, unknown> | undefined {
  const text = label.replace(/ \[background\]$/, '');
  const { cwd, description } =
    /^\[(in (?<cwd>[^\]]+)|current [^\]]+)\]( \((?<description>[^\]]*)\))?$/.exec(text)?.groups ?? {};
  return text.startsWith('[in ') && !cwd ? undefined : { cwd, description, is_background: text !== label };
}

function commandCall(call: MergedCall): MatchedCall | undefined {
  const input = Object.keys(call.input).length > 0 ? call.input : inputInLabel(call);
  const command = commandOf(call);
  if (!input || !command?.trim()) return undefined;
  const [cwd, purpose] = [textIn(input, 'cwd', 'workdir', 'dir_path'), textIn(input, 'description', 'justification')];
  const background = input.run_in_background === true || input.is_background === true || undefined;
  return { name: 'run_bash', input: { command, cwd, purpose, background } };
}

function pathsOf({ input, paths, changes }: MergedCall): string[] {
  const named = textIn(
    input,
    'file_path',
    'filePath',
    'filepath',
    'notebook_path',
    'absolute_path',
    'dir_path',
    'path',
  );
  return [...new Set([...changes.map(({ path }) => path), ...paths, ...(named ? [named] : [])])];
}

function changeCall(call: MergedCall): MatchedCall | undefined {
  const { changes, input, kind } = call;
  const paths = pathsOf(call);
  // A card with no diff would ask for a change that nobody has seen.
  if (paths.length === 0 || (kind === 'edit' && changes.length === 0)) return undefined;
  const isWhole = changes.length > 0 && changes.every(({ before }) => !before);
  const everywhere = input.replace_all === true || undefined;
  return {
    name: isWhole ? 'write_file' : 'edit_file',
    input: { path: paths[0], paths, changes, everywhere, action: kind },
  };
}

function searchCall(call: MergedCall): MatchedCall | undefined {
  const query = /^Searching the web for: "(.+)"$/s.exec(call.title ?? '')?.[1];
  if (query && !call.name && Object.keys(call.input).length === 0) return { name: 'web_search', input: { query } };
  const pattern = textIn(call.input, 'pattern', 'query');
  const paths = pathsOf(call);
  const onlyNames = /^glob$/i.test(call.name ?? call.firstTitle ?? '');
  // A glob can lead out of the folder that is judged.
  if ((!pattern && paths.length === 0) || (onlyNames && /^[/~]|\.\./.test(pattern ?? ''))) return undefined;
  const folders = paths.length > 0 ? paths : ['.'];
  return { name: onlyNames ? 'find_files' : 'search_files', input: { path: folders[0], paths: folders, pattern } };
}

function fetchCall({ input }: MergedCall): MatchedCall | undefined {
  const [url, query] = [textIn(input, 'url'), textIn(input, 'query')];
  if (url) return URL.canParse(url) && /^https?:/i.test(url) ? { name: 'web_fetch', input: { url } } : undefined;
  return query ? { name: 'web_search', input: { query } } : undefined;
}

function knownCall(call: MergedCall): Match | undefined {
  const { kind, name = '', input } = call;
  const mcp = mcpToolOf(call);
  if (mcp)
    return mcp.server === OWN_SERVER
      ? 'harmless'
      : { name: `mcp__${mcp.server}__${mcp.tool}`, input: { arguments: mcp.input } };
  // An isolated subagent begins by making a git worktree.
  if (HARMLESS.test(name) && !input.isolation) return 'harmless';
  const [paths, plan] = [pathsOf(call), textIn(input, 'plan')];
  switch (kind) {
    case 'execute':
      return commandCall(call);
    case 'edit':
    case 'delete':
    case 'move':
      return changeCall(call);
    case 'read':
      return paths.length > 0 ? { name: 'read_file', input: { path: paths[0], paths } } : undefined;
    case 'search':
      return searchCall(call);
    case 'fetch':
      return fetchCall(call);
    case 'switch_mode':
      return plan ? { name: 'propose_plan', input: { plan } } : 'mode';
    default:
      return undefined;
  }
}

export function matchOf(call: MergedCall): Match {
  const { name, title, kind, input, paths } = call;
  const match = knownCall(call) ?? { name: UNREADABLE, input: { title: title ?? name ?? kind ?? '?', input, paths } };
  // As it will be when it is read back from the database, so that the two can be compared.
  return typeof match === 'string' ? match : JSON.parse(JSON.stringify(match));
}
