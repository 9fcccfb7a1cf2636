import { expect, test } from 'vitest';
import { z } from 'zod';
import { Toolbox } from '../../../src/agent/calls/toolbox.ts';

const toolbox = new Toolbox();
const input = z.object({
  path: z.string().min(1),
  offset: z.number().min(0).optional(),
  limit: z.number().min(1).optional(),
  seconds: z.number().positive().default(30),
  mode: z.enum(['a', 'b']).optional(),
  note: z.string().optional(),
});
toolbox.add([{ name: 'look', description: '', input }]);

function understood(name, written) {
  const call = toolbox.unwrap({ name, input: written });
  return toolbox.parse(call.tool, call.input).input;
}

test('a blank that a field refuses is taken as not given, and one that it accepts is kept', () => {
  const kept = { path: 'a', offset: 0, note: '' };
  expect(understood('look', { ...kept, limit: 0, seconds: '0', mode: '' })).toEqual({ ...kept, seconds: 30 });
});

test('a blank in a required field, and any other wrong value, is still refused by its cause', () => {
  expect(() => understood('look', { path: '' })).toThrow(/Too small.*path/s);
  expect(() => understood('look', { path: 'a', limit: -1 })).toThrow(/Too small.*limit/s);
});

test("call_tool's inner arguments are found beside the name, or under another word", () => {
  for (const given of [{ path: 'a' }, { arguments: { path: 'a' } }, { args: '{"path":"a"}' }])
    expect(understood('call_tool', { name: 'look', ...given }).path).toBe('a');
});

test('an unknown tool is answered with the nearest name', () => {
  expect(() => understood('functions.look', {})).toThrow('Did you mean look?');
});

test("space around a tool's name is dropped, also inside call_tool", () => {
  expect(understood(' look', { path: 'a' }).path).toBe('a');
  expect(understood('call_tool\n', { name: ' look ', input: { path: 'a' } }).path).toBe('a');
});
