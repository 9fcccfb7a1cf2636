// MCP servers whose tools the agent uses. The keys of other clients are accepted, so that their blocks can be pasted.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import * as field from '../fields.ts';
import { positive, proxy } from './shared.ts';

/** Some clients count `timeout` in seconds, up to an hour, and others in milliseconds. */
const MAX_TIMEOUT_SECONDS = 3600;
const DAY_MS = 86_400_000;

/** Kept as typed: a space can matter in an argument. */
export const word = z.preprocess(
  (value) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : value),
  z.string(),
);
const transport = field.choice(['stdio', 'http', 'streamable-http', 'streamableHttp', 'sse']).optional();
const address = field.webhook.meta({ secrecy: 'address' }).optional();
const ignored = z.unknown().optional().describe('Accepted from other clients, and ignored: approval rules decide.');

const header = field.text
  .refine(
    (value) => /^[ -~]+$/.test(value),
    field.advise('A header can hold only ASCII, on one line.', '请求头只能包含 ASCII 字符，且不能换行。'),
  )
  .meta({ secrecy: 'address' });

const oauth = z.strictObject({
  clientId: field.text.optional().describe('For a service that admits only apps which are registered with it.'),
  clientSecret: field.token.optional().describe("That app's secret, if it has one."),
  scopes: field.list(field.text).optional().describe('What to ask for. Default: what the server names.'),
  callbackPort: field
    .number(z.number().int().min(1).max(65_535))
    .optional()
    .describe('The port in http://localhost:<port>/nodgate/callback. Default: a free one.'),
});

const server = z.strictObject({
  command: field.text.optional().describe('The program of a local server. It is run without a shell.'),
  args: field.list(word).default([]).describe("The program's arguments."),
  env: z.record(z.string(), word).default({}).describe('Variables that only this server is given.'),
  cwd: field.folder.optional().describe("Where the program runs. Default: a folder of its own in Nodgate's home."),
  url: address.describe('The address of a remote server.'),
  serverUrl: address.describe('Another name for url.'),
  headers: z.record(z.string(), header).default({}).describe('Sent with every request to url.'),
  oauth: oauth.default({}).describe('For signing in to url. Most servers need none of this.'),
  roots: field.flag
    .optional()
    .describe("Tells it the session's folders. Default: only a server on this computer whose settings name no folder."),
  proxy,
  type: transport.describe('Only sse, the older HTTP transport, changes anything. The others are worked out.'),
  transport: transport.describe('Another name for type.'),
  timeout: positive.default(120).describe('Seconds that a call may go without progress. Above 3600, milliseconds.'),
  disabled: field.flag.default(false).describe('Keeps the entry without using it.'),
  description: field.text.optional().describe('Words by which find_tools also finds its tools.'),
  disabledTools: field.list(field.text).default([]).describe('Its tools, by their own names, that are left out.'),
  excludeTools: field.list(field.text).default([]).describe('Another name for disabledTools.'),
  trust: ignored,
  autoApprove: ignored,
  alwaysAllow: ignored,
});

export const servers = z.record(
  z.string(),
  server.refine(
    ({ command, url, serverUrl, disabled }) => disabled || [command, url, serverUrl].filter(Boolean).length === 1,
    field.advise(
      'Give either "command", for a local server, or "url", for a remote one.',
      '请填写 "command"（本地服务器）或 "url"（远程服务器），二选一。',
    ),
  ),
);

type Section = z.output<typeof servers>;

interface Sections {
  mcp: { servers: Section; mcpServers: Section };
  mcpServers: Section;
}

export interface McpServerConfig
  extends Pick<
    Section[string],
    'command' | 'args' | 'env' | 'cwd' | 'url' | 'headers' | 'oauth' | 'roots' | 'proxy' | 'description'
  > {
  /** As the owner wrote it. */
  name: string;
  /** As it stands in the names of its tools. */
  id: string;
  isLegacy: boolean;
  disabledTools: string[];
  timeoutMs: number;
}

/** A name that a rule can hold. With no `__` inside and no `_` at an end, `mcp__<server>__<tool>` reads only one way. */
export function slugOf(name: string): string {
  const slug = name.replace(/[^a-z\d]+/gi, (run) => (run === '_' ? run : '-')).replace(/^[_-]|[_-]$/g, '');
  return slug && slug.length <= 64 && /^[ -~]+$/.test(name) ? slug : hashedName(name);
}

/** What is plain in an odd name, and enough of a hash to tell it from its like. */
export function hashedName(name: string): string {
  const words = (name.slice(0, 40).match(/[a-z\d]+/gi) ?? []).join('-');
  return [words, createHash('sha256').update(name).digest('hex').slice(0, 6)].filter(Boolean).join('-');
}

/** Every entry, wherever it was written, the disabled ones too. */
export function mcpEntries({
  mcp,
  mcpServers,
}: Sections): { section: string[]; name: string; entry: Section[string] }[] {
  const sections = { 'mcp.servers': mcp.servers, 'mcp.mcpServers': mcp.mcpServers, mcpServers };
  return Object.entries(sections).flatMap(([path, entries]) =>
    Object.entries(entries).map(([name, entry]) => ({ section: path.split('.'), name, entry })),
  );
}

/** The servers in use, with the spellings of other clients resolved. */
export function mcpServersOf(config: Sections): McpServerConfig[] {
  return mcpEntries(config).flatMap(({ name, entry }) => {
    const {
      command,
      args,
      env,
      cwd,
      url = entry.serverUrl,
      headers,
      oauth,
      roots,
      proxy,
      description,
      timeout,
    } = entry;
    const timeoutMs = Math.min(timeout > MAX_TIMEOUT_SECONDS ? timeout : timeout * 1000, DAY_MS);
    const isLegacy = (entry.type ?? entry.transport) === 'sse';
    const disabledTools = [...entry.disabledTools, ...entry.excludeTools];
    const resolved = { name, id: slugOf(name), isLegacy, timeoutMs, disabledTools };
    return entry.disabled
      ? []
      : [{ ...resolved, command, args, env, cwd, url, headers, oauth, roots, proxy, description }];
  });
}

export function refuseDuplicateNames(config: Sections, context: z.RefinementCtx): void {
  const { params } = field.advise(
    'Another MCP server has this name, or one that differs only in punctuation. Rename one.',
    '已有同名（或仅标点不同）的 MCP 服务器，请给其中一个改名。',
  );
  const taken = new Set<string>();
  for (const { section, name } of mcpEntries(config).filter(({ entry }) => !entry.disabled)) {
    if (taken.has(slugOf(name))) context.addIssue({ code: 'custom', path: [...section, name], params });
    taken.add(slugOf(name));
  }
}
