// Coding agents that speak the Agent Client Protocol, and can take a session's turns in place of the built-in loop.
import { z } from 'zod';
import * as field from '../fields.ts';
import { word } from './mcp.ts';

/**
 * The packages that `nodgate add` installs. An adapter's modes and options change between versions, so each is pinned.
 * `node` is the oldest Node that it runs on, and empty for a native program.
 */
export const ENGINE_PACKAGES = {
  claude: { label: 'Claude Code', package: '@agentclientprotocol/claude-agent-acp', version: '0.117.1', node: '20' },
  codex: { label: 'Codex', package: '@agentclientprotocol/codex-acp', version: '2.14.1', node: '22.15' },
  gemini: { label: 'Gemini CLI', package: '@google/gemini-cli', version: '0.72.0', node: '20' },
  opencode: { label: 'OpenCode', package: 'opencode-ai', version: '1.19.5', node: '' },
} as const;

const engine = z.strictObject({
  command: field.text.optional().describe('Its program, run without a shell. Default: the one from "nodgate add".'),
  args: field.list(word).optional().describe("The program's arguments."),
  env: z.record(z.string(), word).default({}).describe('Variables that only this engine is given, such as its key.'),
  node: field.text.optional().describe('A newer Node for the adapter from "nodgate add": the path of its program.'),
  asksFirst: field.flag
    .optional()
    .describe(
      'It asks before every read and write, so nothing needs to be hidden from it. Default: only the known ones.',
    ),
  login: field.list(field.folder).default([]).describe('Credential files or folders that it needs, and so may see.'),
});

export const engines = z.record(
  z
    .string()
    .refine(
      (name) => /^[a-z][a-z\d_-]{0,30}$/.test(name) && name !== 'nodgate',
      field.advise(
        'An engine needs a short name of small letters and digits, other than "nodgate".',
        '引擎名称须由小写字母和数字组成，不宜过长，且不能是“nodgate”。',
      ),
    ),
  engine,
);
