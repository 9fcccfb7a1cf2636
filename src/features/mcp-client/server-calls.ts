// How any request to a server is planned, sent and reported.
// The policy trusts nothing that a server says of a tool, and cards show only its name.
import type { ClientRequest } from '@modelcontextprotocol/sdk/types.js';
import type { McpServerConfig } from '../../config/schema/mcp.ts';
import type { Mask } from '../../i18n/mask.ts';
import { messageOf } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { hashOf } from '../../system/guard.ts';
import type { Audience, CallContext, Plan, ToolResult } from '../../tools/contract.ts';
import { externalPreview, faultFor } from '../../tools/external.ts';
import type { Failure, Outcome } from './connection.ts';
import { resultOf } from './result.ts';

const MAX_LINKS = 1000;

export interface Server {
  config: McpServerConfig;
  prefix: string;
  call(request: ClientRequest, context: CallContext, signal: AbortSignal): Promise<Outcome>;
  mask: Mask;
}

type Convert = (result: unknown) => ToolResult | Promise<ToolResult>;

function failureOf(server: string, { failure, reason: { en: given } }: Failure, audience: Audience): ToolResult {
  // A refusal is the server's answer to an approved call, so any audience may see it, like a result.
  const reason = failure === 'refused' ? given : faultFor(audience, given);
  if (failure === 'unknown')
    return { text: `The MCP server ${server} gave no result. ${reason}`, failed: true, cutOff: true };
  const what = failure === 'refused' ? 'answered with an error' : 'did not run this';
  return { text: `The MCP server ${server} ${what}. ${reason}`, failed: true };
}

export class ServerCalls {
  readonly #version: string;
  /** The latest links that results have held, each with the session that got it. */
  #links: string[] = [];

  /** `reader` is the name of the tool that reads the server's resources, if it has one. */
  constructor(
    readonly server: Server,
    private readonly reader: string | undefined,
  ) {
    this.#version = hashOf(JSON.stringify(server.config));
  }

  /** More words by which each of its tools is found. */
  keywords(more: string): string {
    const { name, description } = this.server.config;
    return [name, description, more].join(' ').replace(/[^\p{L}\p{N}]+/gu, ' ');
  }

  plan(tool: string, input: unknown, run: Plan['run']): Plan {
    const [server, name] = [this.server.config.name, tool.slice(this.server.prefix.length)];
    return {
      title: t(`MCP ${server}: ${name}`, `MCP ${server}：${name}`),
      subject: `${server}: ${name}`,
      effects: [{ kind: 'external' }],
      preview: () => externalPreview(input, this.#version),
      run,
    };
  }

  /** Without `convert`, the answer is read as a tool's result. */
  async send(
    request: ClientRequest,
    context: CallContext,
    signal: AbortSignal,
    convert?: Convert,
  ): Promise<ToolResult> {
    const outcome = await this.server.call(request, context, signal).catch((error: unknown) => {
      throw new Error(faultFor(context.audience, messageOf(error)));
    });
    const result =
      'result' in outcome
        ? await (convert ? convert(outcome.result) : this.read(outcome.result, context))
        : failureOf(this.server.config.name, outcome, context.audience);
    return outcome.note ? { ...result, text: `${result.text}\n[${outcome.note}]` } : result;
  }

  /** Converts content in the form of a tool's result, and remembers its links. */
  async read(content: unknown, { folder, sessionId }: CallContext): Promise<ToolResult> {
    const { uris, ...result } = await resultOf(content, folder);
    if (uris.length === 0 || !this.reader) return result;
    this.#links = [...this.#links, ...uris.map((uri) => hashOf(`${sessionId} ${uri}`))].slice(-MAX_LINKS);
    return { ...result, text: `${result.text}\n[To read a link, call ${this.reader} with its address as "uri".]` };
  }

  gaveLink(uri: string, { sessionId }: CallContext): boolean {
    return this.#links.includes(hashOf(`${sessionId} ${uri}`));
  }
}
