// The fragment is the route: `#/cost`, `#/sessions/<code>`. On the first visit it brings the token.
import { Cell } from './kit/cell.ts';
import { connectToGateway } from './kit/gateway.ts';

export const route = new Cell<string[]>([]);

export const NEW_HREF = '#/new';
export const GUIDE_HREF = '#/settings/start';
export const sessionHref = (code: string): string => `#/sessions/${code}`;

export function watchRoute(): void {
  const read = (isFirst: boolean): void => {
    const token = /^#token=([!-~]+)$/.exec(location.hash)?.[1];
    if (token) history.replaceState(null, '', location.pathname);
    if (token || isFirst) connectToGateway(token);
    route.value = location.hash.split('/').slice(1).filter(Boolean);
  };
  addEventListener('hashchange', () => read(false));
  read(true);
}
