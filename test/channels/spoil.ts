// Damage for a payload of JSON, drawn by fast-check.
import fc from 'fast-check';
import { parseJson } from '../../src/system/json.ts';

const isBranch = (value) => typeof value === 'object' && value !== null;
/** Several platforms put JSON inside a string. */
const isPacked = (value) => typeof value === 'string' && /^\{".*\}$/s.test(value) && isBranch(parseJson(value));
const opened = (value) => (isPacked(value) ? JSON.parse(value) : value);

const pathsIn = (value) =>
  Object.entries(isBranch(value) ? value : {}).flatMap(([key, inner]) => [
    [key],
    ...pathsIn(opened(inner)).map((path) => [key, ...path]),
  ]);

function replaced(value, [key, ...rest], part) {
  if (key === undefined) return part;
  if (isPacked(value)) return JSON.stringify(replaced(opened(value), [key, ...rest], part));
  const inner = replaced(value[key], rest, part);
  return Array.isArray(value) ? value.with(key, inner) : { ...value, [key]: inner };
}

const odd = fc.constantFrom(undefined, null, '', -1, 0.5, 1e308, '\ud800', '__proto__', [], [null], {});

export const spoilings = fc.array(fc.tuple(fc.nat(), fc.oneof(odd, fc.jsonValue({ maxDepth: 2 }))), {
  minLength: 1,
  maxLength: 3,
});

/** A copy of `payload` with one of `spoilings` done to it. */
export const spoilt = (payload, changes) =>
  changes.reduce((value, [at, part]) => {
    const paths = pathsIn(value);
    return replaced(value, paths[at % paths.length], part);
  }, payload);
