import { isAbsolute } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import { plain } from '../i18n/markdown.ts';
import { MASK } from '../i18n/mask.ts';
import { StringSet } from '../system/string-set.ts';
import { trimmed } from './fields.ts';
import { mcpEntries } from './schema/mcp.ts';
import { SECRET_VARIABLE } from './schema/variables.ts';
import type { Config } from './schema.ts';
import { mapStrings, secrecyAt } from './shape.ts';

/** Anything shorter turns up in ordinary text, which masking would garble. */
const MIN_SECRET_LENGTH = 8;

export const SECRET_NAME =
  /(KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|COOKIE|(^|_)(PASS|PWD|AUTH))(_|\d*$)/i;
const PROXY_VARIABLE = /_proxy$/i;

/** Commands cannot work without these, even if a password happens to be part of one. */
const ESSENTIAL_VARIABLE = /^(PATH|HOME|USER|LOGNAME|SHELL|PWD|TMPDIR)$/i;

/** Whether a text holds something generated, which words, dates and model names are not. */
export function looksGenerated(value: string): boolean {
  const runs = value.match(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|[a-z\d]{16,}/gi) ?? [];
  return runs.some((run) => /\d/.test(run) && /[a-z]/i.test(run));
}

/** The password and secret parameters of an address, and the last part of its path if `isSecret` says so. */
function credentialsIn(address: string, isSecret = (_part: string): boolean => false): string[] {
  const whole = address.includes('://') ? address : `http://${address}`;
  if (!URL.canParse(whole)) return [];
  const { username, password, searchParams, pathname } = new URL(whole);
  // With its user name, even a short password is distinct enough to mask.
  const login = password ? [password, `${username}:${password}`] : [];
  return [
    ...login.flatMap((part) => [part, percentDecoded(part)]),
    ...[...searchParams].filter(([name]) => SECRET_NAME.test(name)).map(([, value]) => value),
    ...pathname.split('/').filter(Boolean).slice(-1).filter(isSecret),
  ];
}

export const PLAIN_HEADER = /^(accept(-\w+)?|content-type|user-agent|origin|referer|mcp-protocol-version)$/i;

const withoutScheme = (value: string): string => value.replace(/^(Bearer|Basic|Token)\s+/i, '');

/** For one of a program's variables, or one of its options. */
export function secretsInVariable(name: string, value: string): string[] {
  return secretsInDotenv({ [name.replace(/^authorization$/i, 'AUTH')]: withoutScheme(value) });
}

/** The argument before it may be the name of its option. */
export function secretsInArgument(arg: string, previous = ''): string[] {
  const [, name, value = arg] = /^([\w-]+)(?:=|:(?!\/\/) ?)(.+)/s.exec(arg) ?? [];
  const option = name ?? /^--[\w-]+$/.exec(previous)?.[0] ?? '';
  return arg.startsWith('-') && !name ? [] : secretsInVariable(option.replaceAll('-', '_'), value);
}

/** A server's arguments and variables hold folders and switches too, so they are judged like those of `.env`. */
function secretsOfMcpServers(config: Config): string[] {
  return mcpEntries(config).flatMap(({ entry: { args, env, headers, url, serverUrl } }) => {
    return [
      ...Object.entries(env).flatMap(([name, value]) => secretsInVariable(name, value)),
      ...args.flatMap((arg, at) => secretsInArgument(arg, args[at - 1])),
      ...Object.entries(headers).flatMap(([name, value]) => (PLAIN_HEADER.test(name) ? [] : [withoutScheme(value)])),
      ...(url ?? serverUrl ?? '')
        .split(/[/?&=]/)
        .slice(3)
        .filter(looksGenerated),
    ];
  });
}

export function secretsInConfig(config: Config): string[] {
  const found = [
    ...secretsOfMcpServers(config),
    ...Object.values(config.engines).flatMap(({ env }) => secretsInDotenv(env)),
  ];
  mapStrings(config, (value, path) => {
    const secrecy = secrecyAt(path);
    if (secrecy) found.push(...(secrecy === 'value' ? [value] : credentialsIn(value, () => secrecy === 'webhook')));
    return value;
  });
  return found;
}

export function secretsInEnvironment(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).flatMap(([name, value = '']) => {
    if (PROXY_VARIABLE.test(name)) return credentialsIn(value);
    return SECRET_VARIABLE.test(name) ? [value] : [];
  });
}

/** `.env` also holds folders, ids and model names, so its values are judged by name and by look. */
export function secretsInDotenv(variables: NodeJS.ProcessEnv): string[] {
  return Object.entries(variables).flatMap(([name, value = '']) => {
    if (PROXY_VARIABLE.test(name) || value.includes('://')) return credentialsIn(value, looksGenerated);
    const isPath = isAbsolute(value) || /^(~|\.\.?)\//.test(value);
    // Base64 can begin with a slash too.
    if (SECRET_NAME.test(name)) return !isPath || looksGenerated(value) ? [value] : [];
    return !isPath && looksGenerated(value) ? [value] : [];
  });
}

/** The ways a secret is written in addresses, in JSON, and in JSON that is quoted in a log line. */
function spellings(secret: string): string[] {
  const escaped = (value: string): string => JSON.stringify(value).slice(1, -1);
  const encoded = [encodeURIComponent(secret.toWellFormed()), new URLSearchParams({ s: secret }).toString().slice(2)];
  const lowerCased = encoded.map((value) => value.replace(/%../g, (code) => code.toLowerCase()));
  const json = [escaped(secret), escaped(secret).replaceAll('/', '\\/')];
  return [secret, plain(secret), ...encoded, ...lowerCased, ...json, ...json.map(escaped)];
}

/** Every secret seen since the start. None is forgotten: a replaced key may still work. */
export class Secrets {
  readonly #spellings = new StringSet();
  /** Asked for with every call that is judged, and the gateway's environment does not change. */
  #scrubbed = new WeakMap<NodeJS.ProcessEnv, NodeJS.ProcessEnv>();

  learn(secrets: readonly string[]): void {
    const known = this.#spellings.size;
    const distinct = secrets.map(trimmed).filter((secret) => secret.length >= MIN_SECRET_LENGTH);
    for (const spelling of distinct.flatMap(spellings)) this.#spellings.add(spelling);
    if (this.#spellings.size > known) this.#scrubbed = new WeakMap();
  }

  /** Mask a text before cutting it: half a secret is not recognised. */
  mask(text: string, except?: Secrets): string {
    const shown = except ? except.#spellings : undefined;
    return this.#spellings.replaceIn(text, (found) => (shown?.has(found) ? found : MASK));
  }

  /** For a text that is still being written. Its end is left out if that could be the start of a secret. */
  maskUnfinished(text: string): string {
    const masked = this.mask(text);
    return masked.slice(0, this.#spellings.unfinishedAt(masked));
  }

  /** An environment for commands. Proxy variables stay, password and all, or nothing could go online. */
  scrub(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    const kept = ([name, value = '']: [string, string | undefined]): boolean =>
      PROXY_VARIABLE.test(name) ||
      ESSENTIAL_VARIABLE.test(name) ||
      (!SECRET_VARIABLE.test(name) && this.mask(value) === value);
    const scrubbed = this.#scrubbed.get(env) ?? Object.fromEntries(Object.entries(env).filter(kept));
    this.#scrubbed.set(env, scrubbed);
    return scrubbed;
  }
}
