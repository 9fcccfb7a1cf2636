// The name under which a host is allowed for a sandboxed command. Pure.
import { type Destination, judgeUrl, portOf } from '../system/addresses.ts';

/** What an answer covers. `name` is a public host on the web's ports, or else a host and its port. */
export interface Site {
  name: string;
  where: 'internet' | 'network' | 'machine';
}

export function siteOf(url: URL, { reach, addresses }: Destination): Site {
  const [host, port] = [url.hostname.replace(/\.$/, ''), portOf(url)];
  if (reach === 'public') return { name: port === 80 || port === 443 ? host : `${host}:${port}`, where: 'internet' };
  const isHere = addresses.length > 0 && addresses.every((address) => address === '127.0.0.1' || address === '::1');
  return isHere
    ? { name: `127.0.0.1:${port}`, where: 'machine' }
    : { name: `${host}:${port} (private)`, where: 'network' };
}

/** The sites of the web addresses that a command line spells out. */
export function sitesNamedIn(command: string): string[] {
  return (command.match(/\bhttps?:\/\/[\w.:[\]-]+(?=[\s/?#"']|$)/g) ?? [])
    .filter((address) => URL.canParse(address))
    .map((address) => new URL(address))
    .map((url) => siteOf(url, judgeUrl(url, { ports: new Set(), addresses: [] })).name);
}
