// Where a web address leads: to the internet, to this computer or a private network, or to the gateway itself. Pure.
import { createRequire } from 'node:module';
import type Ipaddr from 'ipaddr.js';
import { clipped } from '../i18n/format.ts';
import { Problem } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';

/** Encoding a host name takes time with the square of its length. Few servers take a longer address anyway. */
const MAX_ADDRESS_LENGTH = 8192;

export type Reach = 'public' | 'private' | 'gateway';

export interface Machine {
  /** Those that the gateway listens on. */
  ports: ReadonlySet<number>;
  /** Those of its network interfaces. */
  addresses: readonly string[];
}

export interface Destination {
  reach: Reach;
  /** All that may be connected to. None for a name that has not been resolved. */
  addresses: string[];
}

type Ip = Ipaddr.IPv4 | Ipaddr.IPv6;

const LOCAL_NAME = /^[^.]+$|\.(local|localdomain|lan|home|internal|intranet|corp|home\.arpa)$/;
/** IPv6 ranges that carry an IPv4 address, and the byte at which it starts: mapped, translated, compatible, NAT64, 6to4. */
const IPV4_EMBEDDINGS = { '::ffff:0:0/96': 12, '::ffff:0:0:0/96': 12, '::/96': 12, '64:ff9b::/96': 12, '2002::/16': 2 };
/** A proxy in TUN mode answers every lookup from this range, and resolves the name itself once it is connected to. */
const FAKE_IPS = '198.18.0.0/15';

/** Loaded on first use, and without `await`, since a plan cannot wait. */
const ipaddr = (): typeof Ipaddr => createRequire(import.meta.url)('ipaddr.js');

function isIn(ip: Ip, range: string): boolean {
  const [first, bits] = ipaddr().parseCIDR(range);
  return ip.kind() === first.kind() && ip.match(first, bits);
}

function innermost(address: string): Ip {
  const ip = ipaddr().parse(address.replace(/%.*/, ''));
  const [, at] = Object.entries(IPV4_EMBEDDINGS).find(([range]) => isIn(ip, range)) ?? [];
  return at && ip.range() !== 'loopback' ? ipaddr().fromByteArray(ip.toByteArray().slice(at, at + 4)) : ip;
}

/** In its one spelling, so that `0x7f.1` is shown and judged as 127.0.0.1. Without a scheme it is https. */
export function webAddress(text: string, base?: URL): URL {
  if (text.replace(/#.*/s, '').length > MAX_ADDRESS_LENGTH) {
    throw new Problem(
      t(
        `The address is over ${MAX_ADDRESS_LENGTH} characters. Use a shorter one.`,
        `网址超过了 ${MAX_ADDRESS_LENGTH} 个字符，请换一个短一些的。`,
      ),
    );
  }
  const whole = base || /^\s*[a-z][\w+.-]*:(?!\d+([/?#]|\s*$))/i.test(text) ? text : `https://${text.trim()}`;
  const url = URL.canParse(whole, base?.href) ? new URL(whole, base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || !hostOf(url)) {
    const shown = clipped(text, 100);
    throw new Problem(
      t(
        `"${shown}" is not a web address. Give one that starts with https:// or http://.`,
        `“${shown}”不是网址。请提供以 https:// 或 http:// 开头的地址。`,
      ),
    );
  }
  // On a card, https://bank.example@evil.example would read as the bank.
  if (url.username || url.password) {
    throw new Problem(
      t(
        `This address of ${url.host} has a user name or password in it. Leave out the part before the @.`,
        `${url.host} 的这个地址里带有用户名或密码。请去掉 @ 之前的部分。`,
      ),
    );
  }
  url.hash = '';
  return url;
}

export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$|\.$/g, '');
}

export function portOf(url: URL): number {
  return Number(url.port || (/^(https|wss):$/.test(url.protocol) ? 443 : 80));
}

/** What the address alone shows. */
export function judgeUrl(url: URL, machine: Machine): Destination {
  const host = hostOf(url);
  if (ipaddr().isValid(host)) return judgeAddresses([ipaddr().process(host).toString()], url, machine);
  if (/(^|\.)localhost$/.test(host)) return judgeAddresses(['127.0.0.1', '::1'], url, machine);
  return { reach: LOCAL_NAME.test(host) ? 'private' : 'public', addresses: [] };
}

/** For a name and all that it resolved to, of which the worst counts. */
export function judgeResolved(url: URL, answers: readonly string[], machine: Machine): Destination {
  const fake = answers.filter((each) => isIn(innermost(each), FAKE_IPS) && !isOwn(innermost(each), machine));
  // Fake IPv6 answers are private addresses. They are dropped, and so never connected to.
  if (fake.length > 0) return { reach: judgeProxied(url, machine), addresses: fake };
  const found = judgeAddresses(answers, url, machine);
  return found.reach === 'public' ? { ...found, reach: judgeUrl(url, machine).reach } : found;
}

/**
 * For a name that a proxy will resolve. It might resolve to this computer, so the gateway's ports are refused on any
 * host.
 */
export function judgeProxied(url: URL, machine: Machine): Reach {
  return machine.ports.has(portOf(url)) ? 'gateway' : judgeUrl(url, machine).reach;
}

function isOwn(ip: Ip, { addresses }: Machine): boolean {
  return ['loopback', 'unspecified'].includes(ip.range()) || addresses.some((own) => `${innermost(own)}` === `${ip}`);
}

function judgeAddresses(addresses: readonly string[], url: URL, machine: Machine): Destination {
  const ips = addresses.map(innermost);
  const here = ips.some((ip) => isOwn(ip, machine));
  const isPublic = (ip: Ip): boolean => ip.range() === 'unicast' && (ip.kind() === 'ipv4' || isIn(ip, '2000::/3'));
  if (here && machine.ports.has(portOf(url))) return { reach: 'gateway', addresses: [...addresses] };
  return { reach: !here && ips.every(isPublic) ? 'public' : 'private', addresses: [...addresses] };
}
