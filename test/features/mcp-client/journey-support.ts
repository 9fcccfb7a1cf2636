import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { FULL_AUTO } from '../../journeys/kit.ts';

export const node = (...args) => ({ command: process.execPath, args });
export const FAKE = node(resolve('test/fakes/mcp-tools.mjs'));

export const find = (query) => call('find_tools', { query });
export const use = (tool, input?) => call(`mcp__s__${tool}`, input);
export const textsOf = ({ results }) => results.map(({ text }) => text);
export const start = (World, servers) => World.start({ ...FULL_AUTO, mcp: { servers } });
export const real = (name, ...args) =>
  node(resolve(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`), ...args);
export const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

export const linkIn = ({ text }) => /http:\/\/[^\s`]+\/\S+/.exec(text)[0];

/** The names of the files in the gateway's home that hold any of these texts. */
export function filesHolding({ home }, ...texts) {
  return readdirSync(home, { recursive: true }).filter((name) => {
    const path = join(home, name);
    return statSync(path).isFile() && texts.some((text) => readFileSync(path).includes(text));
  });
}
