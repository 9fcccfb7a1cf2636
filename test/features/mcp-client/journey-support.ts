import { resolve } from 'node:path';
import { call } from '../../fakes/anthropic.ts';
import { FULL_AUTO } from '../../journeys/kit.ts';

export const node = (...args) => ({ command: process.execPath, args });
export const FAKE = node(resolve('test/fakes/mcp-tools.mjs'));

export const find = (query) => call('find_tools', { query });
export const use = (tool, input?) => call(`mcp__s__${tool}`, input);
export const textsOf = ({ results }) => results.map(({ text }) => text);
export const start = (World, servers) => World.start({ ...FULL_AUTO, mcp: { servers } });
