import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formRequest, permissionRequest } from '../../../src/features/engines/acp/protocol.ts';
import { merged, NO_CALL } from '../../../src/features/engines/acp/tool-calls.ts';
import { contentOf, questionsOf } from '../../../src/features/engines/forms.ts';
import { matchOf } from '../../../src/features/engines/matching.ts';
import { nearestThinking } from '../../../src/features/engines/options.ts';

const match = (...pieces) =>
  matchOf(pieces.reduce((known, toolCall) => merged(known, permissionRequest.parse({ toolCall }).toolCall), NO_CALL));
const diff = (path, oldText, newText) => ({ type: 'diff', path, oldText, newText });
const label = (text) => ({ type: 'content', content: { type: 'text', text } });
const unreadable = { name: 'engine_request' };

test.each([
  [
    'a command, not its label',
    [{ kind: 'execute', title: 'ls', rawInput: { command: 'rm a' } }],
    { name: 'run_bash', input: { command: 'rm a' } },
  ],
  ['a command that is only a title', [{ kind: 'execute', title: 'rm a' }], { input: { command: 'rm a' } }],
  [
    'a command whose folder is in its label',
    [{ kind: 'execute', title: 'rm a', content: [label('[in ../b] (Tidy up) [background]')] }],
    { name: 'run_bash', input: { command: 'rm a', cwd: '../b', purpose: 'Tidy up', background: true } },
  ],
  [
    'a label that could name two folders',
    [{ kind: 'execute', title: 'ls', content: [label('[in a] (/../..] (b)')] }],
    unreadable,
  ],
  [
    'a search of the web',
    [{ kind: 'search', title: 'Searching the web for: "tea"' }],
    { name: 'web_search', input: { query: 'tea' } },
  ],
  [
    'a command as words',
    [{ kind: 'execute', rawInput: { command: ['echo', "a'; rm b"] } }],
    { input: { command: `'echo' 'a'\\''; rm b'` } },
  ],
  [
    'a command in a shell',
    [{ kind: 'execute', rawInput: { command: ['/bin/bash', '-lc', 'a | b'], cwd: '/x' } }],
    { input: { command: 'a | b', cwd: '/x' } },
  ],
  [
    'a title beside an input with no command',
    [{ kind: 'execute', title: 'ls', rawInput: { script: 'rm a' } }],
    unreadable,
  ],
  [
    'an edit whose diff came earlier',
    [{ kind: 'edit', content: [diff('/a', '1', '2')] }, { locations: [{ path: '/b' }] }],
    { name: 'edit_file', input: { paths: ['/a', '/b'] } },
  ],
  ['an edit with no diff', [{ kind: 'edit', locations: [{ path: '/a' }] }], unreadable],
  [
    'a glob that is named by its first title',
    [
      { kind: 'search', title: 'glob' },
      { title: '*', rawInput: { pattern: '*' } },
    ],
    { name: 'find_files' },
  ],
  ['a read with no path', [{ kind: 'read', title: 'read' }], unreadable],
  ['a glob that leaves its folder', [{ kind: 'search', name: 'Glob', rawInput: { pattern: '../**' } }], unreadable],
  ['a fetch of a file', [{ kind: 'fetch', rawInput: { url: 'file:///etc/passwd' } }], unreadable],
  ['an isolated subagent', [{ kind: 'think', name: 'Agent', rawInput: { isolation: 'worktree' } }], unreadable],
  [
    "another server's tool",
    [{ kind: 'execute', title: 'jira: add', rawInput: { server: 'jira', tool: 'add' } }, { kind: 'execute' }],
    { name: 'mcp__jira__add' },
  ],
  [
    'a command that is titled like our tool',
    [{ kind: 'execute', title: 'nodgate_chat_send_file' }],
    { name: 'run_bash' },
  ],
  [
    'a command that names our server',
    [{ kind: 'execute', title: 'nodgate_chat', rawInput: { server: 'nodgate_chat', tool: 'x', command: 'rm a' } }],
    { name: 'run_bash' },
  ],
])('matches %s', (_name, pieces, expected) => {
  expect(match(...pieces)).toMatchObject(expected);
});

test('whatever a request holds, it is read, and a command or an edit never passes as harmless', () => {
  const anything = fc.jsonValue({ maxDepth: 2 });
  const rawInput = fc.dictionary(fc.constantFrom('command', 'path', 'url', 'plan', 'tool', 'pattern'), anything);
  const toolCall = fc.record({
    kind: fc.constantFrom('execute', 'edit', 'delete'),
    title: anything,
    rawInput,
    content: anything,
    locations: anything,
  });
  fc.assert(
    fc.property(fc.array(toolCall, { minLength: 1, maxLength: 3 }), (pieces) => {
      expect(match(...pieces).name).toMatch(/^(run_bash|edit_file|write_file|engine_request)$/);
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: 300 },
  );
});

test("a form's answers get the types of its fields, and own words go to the field for them", () => {
  const properties = {
    size: { type: 'integer', description: 'How many?' },
    sure: { type: 'boolean', title: 'Sure?' },
    tags: { type: 'array', items: { enum: ['a', 'b'] } },
    tags_custom: { type: 'string' },
    note: { type: 'string' },
  };
  const form = formRequest.parse({ message: 'Tell me.', requestedSchema: { properties } });
  expect(questionsOf(form).map(({ input }) => input.question)).toEqual(['How many?', 'Sure?', 'tags', 'note']);
  expect(contentOf(form, ['3', '✗', 'b', undefined])).toEqual({ size: 3, sure: false, tags: ['b'] });
  expect(contentOf(form, [undefined, undefined, 'neither', '7'])).toEqual({ tags_custom: 'neither', note: '7' });
});

test('a thinking level becomes the nearest that the engine has', () => {
  const choices = ['default', 'minimal', 'low', 'high', 'ultra'].map((value) => ({ value, name: value }));
  expect(['off', 'medium', 'max'].map((level) => nearestThinking(choices, level).value)).toEqual([
    'minimal',
    'high',
    'high',
  ]);
});
