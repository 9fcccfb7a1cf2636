// A stored key is never sent anywhere new unless it is typed again. The config is compared before and after an edit, as
// loaded, so it makes no difference whether the key is in the file, behind `${…}` or implied by a variable.
import { isDeepStrictEqual } from 'node:util';
import type { Finding } from '../../config/faults.ts';
import { trimmed } from '../../config/fields.ts';
import type { Loaded } from '../../config/load.ts';
import type { Config } from '../../config/schema.ts';
import { SECRET_NAME } from '../../config/secrets.ts';
import { keysAt, mapStrings, type Path, secrecyAt, valueAt } from '../../config/shape.ts';
import type { Mask } from '../../i18n/mask.ts';
import { t } from '../../i18n/text.ts';
import type { KeyRoute } from './contract.ts';
import { replaceSecrets } from './hiding.ts';

/** Begins a destination that is a service's own address, which nobody has entered. */
const USUAL = 'usual ';
/** With its addresses, these decide who gets a section's keys. */
const PROGRAM_KEYS = ['command', 'args', 'env', 'node', 'cwd', 'puppet'];

const TYPE_AGAIN = t(
  'Type this secret again. A stored one is never sent to a new address, proxy or program.',
  '请重新输入这个密钥。已保存的密钥不会被发往新的地址、代理或程序。',
);
const NO_NEW_REFERENCE = t(
  'This names a variable that holds a secret. Type the secret itself, or write the reference in config.json.',
  '这里引用了存有密钥的变量。请直接输入密钥，或在 config.json 里写这个引用。',
);

/** Calls `visit` for each secret in `settings`, which lie at `base`. Returns a copy without them. */
function eachSecret(settings: unknown, base: Path, visit: (key: string, path: Path) => void): unknown {
  return mapStrings(settings, (text, below) => {
    const at = below.at(-1);
    const previous = typeof at === 'number' ? valueAt(settings, [...below.slice(0, -1), at - 1]) : undefined;
    const path = [...base, ...below];
    const take = (key: string): string => {
      visit(trimmed(key), path);
      return '';
    };
    return replaceSecrets(text, path, take, previous?.toString());
  });
}

/** The secrets that a person has typed into the setting at `path`. */
export function secretsTyped(value: unknown, path: Path): string[] {
  const found: string[] = [];
  eachSecret(value, path, (key) => found.push(key));
  return found;
}

/** The addresses, proxies and program of one section. `bare` is the config without its secrets. */
function destinationsIn(config: Config, bare: unknown, section: Path): string[] {
  return keysAt(section).flatMap((key) => {
    const path = [...section, key];
    const secrecy = secrecyAt(path);
    // A webhook is a secret as a whole, and also the address that its robot's signature goes to.
    const value = valueAt(secrecy === 'webhook' ? config : bare, path);
    if (PROGRAM_KEYS.includes(key)) {
      const parts = key === 'env' ? Object.entries(value ?? {}).filter(([, text]) => text) : [value ?? []];
      return parts.filter((part) => !isDeepStrictEqual(part, [])).map((part) => JSON.stringify([key, part]));
    }
    if (!secrecy || secrecy === 'value') return [];
    if (typeof value === 'string') return [value];
    return key === 'proxy' ? [] : [`${USUAL}${path.join('.')} ${valueAt(config, [...section, 'preset']) ?? ''}`];
  });
}

/** A secret goes to the destinations of its own section, and of each section around that. */
function routesIn(config: Config): KeyRoute[] {
  const secrets: { key: string; path: Path }[] = [];
  const bare = eachSecret(config, [], (key, path) => secrets.push({ key, path }));
  return secrets
    .filter(({ path }) => path.at(-1) !== 'proxy')
    .map(({ key, path }) => ({
      key,
      path,
      to: path.flatMap((_, depth) => destinationsIn(config, bare, path.slice(0, depth))),
    }));
}

/** Outside a key's own setting, a new `${…}` could carry a secret into an address, or back to the page. */
function newReferences(before: Loaded, after: Loaded, mask: Mask): Finding[] {
  const listOf = (path: Path): string => path.filter((key) => typeof key === 'string').join();
  return after.references
    .filter(
      ({ path, written }) =>
        !before.references.some((old) => old.written === written && listOf(old.path) === listOf(path)),
    )
    .filter(({ path }) => secrecyAt(path) !== 'value')
    .filter(
      ({ written, value }) => mask(value) !== value || written.split(/[{}:]/).some((name) => SECRET_NAME.test(name)),
    )
    .map(({ path }) => ({ path, text: NO_NEW_REFERENCE }));
}

interface Edit {
  before: Loaded;
  after: Loaded;
  typed: readonly string[];
  borrowedKeys(config: Config): KeyRoute[];
  mask: Mask;
}

/** What must be typed again before the edited config may be saved or tested. */
export function keysAtRisk({ before, after, typed, borrowedKeys, mask }: Edit): Finding[] {
  const routesOf = ({ config }: Loaded): KeyRoute[] => [...routesIn(config), ...borrowedKeys(config)];
  const known = routesOf(before);
  const isSafe = ({ key, to }: KeyRoute): boolean => {
    const earlier = known.filter((route) => route.key === key);
    // A variable that the config has not used yet may go to a service's own address.
    const mayGo = (place: string): boolean =>
      earlier.length > 0 ? earlier.some((route) => route.to.includes(place)) : place.startsWith(USUAL);
    return typed.includes(key) || to.every((place) => place === undefined || mayGo(place));
  };
  const moved = routesOf(after).filter((route) => !isSafe(route));
  return [
    ...newReferences(before, after, mask),
    ...moved.map(({ path, advice }) => ({ path, text: advice ?? TYPE_AGAIN })),
  ];
}
