// The fragment is the route: `#/cost`, `#/sessions/<code>`. On the first visit it brings the token.
import { Cell } from './kit/cell.ts';
import { followGateway } from './kit/gateway.ts';

export const route = new Cell<string[]>([]);

export const NEW_HREF = '#/new';
export const sessionHref = (code: string): string => `#/sessions/${code}`;

export function followAddress(): void {
  const read = (isFirst: boolean): void => {
    const given = /^#token=([!-~]+)$/.exec(location.hash)?.[1];
    if (given) history.replaceState(null, '', location.pathname);
    if (given || isFirst) followGateway(given);
    route.value = location.hash.split('/').slice(1).filter(Boolean);
  };
  addEventListener('hashchange', () => read(false));
  read(true);
}
