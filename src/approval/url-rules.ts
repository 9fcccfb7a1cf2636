// Matches a rule's argument as a URL prefix. `deny` and `ask` rules match broadly, and `allow` rules narrowly. Pure.
import { posix } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import { hostOf, portOf } from '../system/addresses.ts';

interface RuleArgument {
  words: string[];
  endsInWildcard: boolean;
}

interface Prefix {
  url: URL;
  hasScheme: boolean;
  port: number | undefined;
  /** It began with `*.`. */
  subdomains: boolean;
}

const PARTS = /^(https?:\/\/)?(\*\.)?((?:\[[^\]]+\]|[^/~.:?][^/:?]*)(?::(\d+))?(?:[/?].*)?)$/i;

function prefixOf({ words }: RuleArgument): Prefix | undefined {
  const [, scheme, star, rest, port] = PARTS.exec(words.join(' ')) ?? [];
  const whole = `${scheme ?? 'https://'}${rest}`;
  if (!rest || !URL.canParse(whole)) return undefined;
  return { url: new URL(whole), hasScheme: !!scheme, port: port ? Number(port) : undefined, subdomains: !!star };
}

function isBelow(
  url: URL,
  { url: start }: Prefix,
  endsInWildcard: boolean,
  normalise = (part: string): string => part,
): boolean {
  const [path, wanted] = [normalise(url.pathname), normalise(start.pathname)];
  if (start.search) {
    return (
      path === wanted && `${normalise(url.search)}&`.startsWith(normalise(start.search) + (endsInWildcard ? '' : '&'))
    );
  }
  return `${path}/`.startsWith(endsInWildcard ? wanted : wanted.replace(/\/?$/, '/'));
}

/** For `deny` and `ask`. Matches either scheme, subdomains, any letter case, and the host's IP addresses. */
export function matchesUrl(rule: RuleArgument, address: string, leadsTo: readonly string[] = []): boolean {
  const url = new URL(address);
  const hosts = [hostOf(url), ...leadsTo];
  const start = rule.words
    .join(' ')
    .toLowerCase()
    .replace(/^https?:\/\//, '');
  if (rule.endsInWildcard && hosts.some((host) => `${host}:${portOf(url)}`.startsWith(start))) return true;
  const prefix = prefixOf(rule);
  if (!prefix || (prefix.port ?? portOf(url)) !== portOf(url)) return false;
  const asServed = (part: string): string =>
    posix.normalize(
      percentDecoded(part)
        .toLowerCase()
        .replace(/;[^/]*/g, ''),
    );
  return (
    hosts.some((host) => `.${host}`.endsWith(`.${hostOf(prefix.url)}`)) &&
    isBelow(url, prefix, rule.endsInWildcard, asServed)
  );
}

/** For `allow`. A host with no scheme stands for all its ports. */
export function coversUrl(rule: RuleArgument, address: string): boolean {
  const url = new URL(address);
  const prefix = prefixOf(rule);
  if (!prefix) return false;
  const host = hostOf(prefix.url);
  if (prefix.subdomains ? !hostOf(url).endsWith(`.${host}`) : hostOf(url) !== host) return false;
  if (prefix.hasScheme && url.protocol !== prefix.url.protocol) return false;
  if ((prefix.port ?? portOf(prefix.hasScheme ? prefix.url : url)) !== portOf(url)) return false;
  // Some servers read /docs/..%2Fadmin as /admin.
  const climbs = prefix.url.pathname !== '/' && /[/\\]\.\.([/\\;]|$)/.test(percentDecoded(url.pathname));
  return !climbs && isBelow(url, prefix, rule.endsInWildcard);
}
