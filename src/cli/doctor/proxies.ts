// Whether each proxy that is set can be used. Only its host and port are shown: the rest can hold a password.
import { once } from 'node:events';
import { connect } from 'node:net';
import { type Finding, ok, warning, withDeadline } from '../../checks/finding.ts';
import type { Config } from '../../config/schema.ts';
import { mapStrings } from '../../config/shape.ts';
import { textOf } from '../../i18n/problem.ts';
import { joined, t, verbatim } from '../../i18n/text.ts';
import { networkReason, proxyFor } from '../../system/http.ts';

/** Never contacted: it only lets `proxyFor` judge a proxy. */
const ANY_ADDRESS = 'https://example.invalid';

/** At worst a warning. A service that depends on the proxy has a fault of its own. */
async function checkProxy(source: string, address: string, signal: AbortSignal): Promise<Finding> {
  const url = new URL(proxyFor(ANY_ADDRESS, address, {}) ?? address);
  const port = Number(url.port || (url.protocol === 'https:' ? 443 : 80));
  const socket = connect({ host: url.hostname.replace(/^\[|\]$/g, ''), port, signal });
  try {
    await once(socket, 'connect');
    return ok(t(`${url.host} (${source}) takes connections.`, `${url.host}（${source}）可以连接。`));
  } catch (error) {
    const why = networkReason(error);
    return warning(
      t(
        `${url.host} cannot be reached (${why}). Start the proxy, or correct ${source}.`,
        `连不上 ${url.host}（${why}）。请启动代理，或更正 ${source}。`,
      ),
    );
  } finally {
    socket.destroy();
  }
}

export async function checkProxies(config: Config | undefined, env: NodeJS.ProcessEnv): Promise<Finding[]> {
  const sources = new Map<string, string>();
  for (const [name, value] of Object.entries(env))
    if (value && /^(https?|all)_proxy$/i.test(name)) sources.set(value, name);
  mapStrings(config, (value, path) => {
    if (path.at(-1) === 'proxy') sources.set(value, path.join('.'));
    return value;
  });
  if (sources.size === 0) return [ok(t('None is set: connections are direct.', '未设置，全部直连。'))];
  const unusable = (source: string, error: unknown): Finding =>
    warning(joined([verbatim(`${source}:`), textOf(error)], ' '));
  return Promise.all(
    [...sources].map(([address, source]) =>
      withDeadline((signal) =>
        checkProxy(source, address, signal).catch((error: unknown) => unusable(source, error)),
      ).then((found) => (found.unreachable ? warning(joined([verbatim(`${source}:`), found.text], ' ')) : found)),
    ),
  );
}
