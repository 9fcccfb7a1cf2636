// Comparisons of rights, checked against the policy itself.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { modeWithin, toolListsWithin } from '../../src/approval/compare-rights.ts';
import { decide } from '../../src/approval/policy.ts';
import { applyChanges, isNoLooser, isWithinBounds } from '../../src/features/agents/changes.ts';

const RULES = { base: 'auto-edit', allow: [], ask: [], deny: [] };
const STEMS = ['a', 'ab', 'abc', 'b', 'find_', 'find_tools'];
const TOOLS = ['z', ...STEMS, ...STEMS.map((stem) => `${stem}z`)];
const patterns = fc.array(fc.constantFrom('*', ...STEMS, ...STEMS.map((stem) => `${stem}*`)), { maxLength: 3 });
const lists = fc.record({ allow: fc.option(patterns, { nil: undefined }), deny: patterns });

const usable = (tools) =>
  TOOLS.filter((tool) => decide({ tool, tools, effects: [], mode: 'ask', rules: RULES, grants: [] }).kind === 'allow');

test('a drafted agent gets exactly the tools that were asked for and that the session has', () => {
  fc.assert(
    fc.property(lists, lists, (asked, tools) => {
      const made = applyChanges(asked, undefined, { rights: { mode: 'ask', tools }, rules: RULES });
      expect(usable(made.tools)).toEqual(usable(asked).filter((tool) => usable(tools).includes(tool)));
    }),
    { numRuns: 1000 },
  );
});

test('one pair of lists is within another exactly when it lets no more through', () => {
  fc.assert(
    fc.property(lists, lists, (inner, outer) => {
      expect(toolListsWithin(inner, outer)).toBe(usable(inner).every((tool) => usable(outer).includes(tool)));
    }),
    { numRuns: 1000 },
  );
});

test('custom mode hands on its base, unless ask rules would be lost, and counts its allow rules against it', () => {
  expect(modeWithin('auto-edit', 'custom', RULES)).toBe(true);
  expect(modeWithin('full-auto', 'custom', RULES)).toBe(false);
  expect(modeWithin('auto-edit', 'custom', { ...RULES, ask: ['write_file'] })).toBe(false);
  expect(modeWithin('custom', 'auto-edit', { ...RULES, allow: ['run_bash'] })).toBe(false);
  const tools = { deny: [] };
  expect(isNoLooser({ mode: 'auto-edit', tools }, { mode: 'ask', tools }, RULES)).toBe(false);
});

test('an agent that works outside the writable scope is out of reach', () => {
  const agent = { workspace: '/no-such/site', tools: { deny: [] } };
  const reach = (path, readOnly) =>
    isWithinBounds(agent, { rights: { mode: 'ask', scope: [{ path, readOnly }] }, rules: RULES });
  expect([reach('/no-such', false), reach('/no-such', true), reach('/other', false)]).toEqual([true, false, false]);
});
