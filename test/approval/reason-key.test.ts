import { expect, test } from 'vitest';
import { decide } from '../../src/approval/policy.ts';

test('why a call asks keeps its stored format, so that an approval still holds after an upgrade', () => {
  const verdict = decide({
    tool: 'write_file',
    effects: [
      { kind: 'write', path: '/project/a' },
      { kind: 'read', path: '/project/b' },
    ],
    mode: 'ask',
    rules: { base: 'ask', allow: [], ask: [], deny: [] },
    grants: [],
    scope: [{ path: '/project', readOnly: false }],
    specialPaths: { gateway: [], credentials: [], runsLater: () => [] },
    isSecret: () => false,
  });
  expect(verdict.reasonKey).toBe('["it changes a file",[{"row":"write","path":"/project/a"}]]');
});
