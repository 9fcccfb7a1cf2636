import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formRequest, notification } from '../../../src/features/engines/acp/protocol.ts';
import { Rpc } from '../../../src/features/engines/acp/rpc.ts';
import { merged, NO_CALL } from '../../../src/features/engines/acp/tool-calls.ts';
import { changePreview } from '../../../src/features/engines/change-preview.ts';
import { contentOf, questionsOf } from '../../../src/features/engines/forms.ts';
import { inPieces } from '../../agent/models/stream-shapes.ts';
import { spoilings, spoilt } from '../../channels/spoil.ts';
import { openWorkspace } from '../../tools/files/workspace.ts';

test('every message arrives whole and in order, among other output and however the bytes are cut', () => {
  const lines = fc.array(fc.tuple(fc.string({ unit: 'binary' }), fc.oneof(fc.string(), fc.json())));
  return fc.assert(
    fc.asyncProperty(lines, fc.constantFrom('\n', '\r\n'), fc.array(fc.nat()), async (sent, end, cuts) => {
      const [input, heard] = [new PassThrough(), []];
      new Rpc(new PassThrough(), input).handlers.notifications.say = (params) => heard.push(params);
      const text = sent.map(([params, noise]) => noise + end + JSON.stringify({ method: 'say', params }) + end);
      for (const piece of inPieces(Buffer.from(text.join('')), cuts)) input.write(piece);
      await new Promise((resolve) => input.on('end', resolve).end());
      expect(heard).toEqual(sent.map(([params]) => params));
    }),
  );
});

test("a spoilt update of a call is dropped, or leaves the call's output and changes as text", () => {
  const update = {
    ...{ sessionUpdate: 'tool_call_update', toolCallId: 'a', status: 'in_progress', locations: [{ path: '/a' }] },
    content: [{ type: 'diff', path: '/a', oldText: 'a', newText: 'b' }],
    _meta: { terminal_output_delta: { data: 'more' } },
  };
  fc.assert(
    fc.property(spoilings, (changes) => {
      const { data } = notification.safeParse(spoilt({ sessionId: 's', update }, changes));
      if (!data) return;
      const call = merged(NO_CALL, data.update);
      expect(call.output).not.toContain('[object');
      for (const text of [...call.paths, ...call.changes.map(({ after }) => after)]) expect(text).toBeTypeOf('string');
    }),
  );
});

test("an edit's card shows every new line, whether or not its fragments are in the file", () => {
  const workspace = openWorkspace({ a: 'one\ntwo\ntwo\nthree\n' });
  const before = fc.constantFrom('one\n', 'two\n', 'three\n', 'absent\n');
  const edits = fc.uniqueArray(fc.tuple(before, fc.constantFrom('$&', '+', '-- a', '中')), {
    selector: ([old]) => old,
  });
  return fc.assert(
    fc.asyncProperty(edits, fc.boolean(), async (pairs, everywhere) => {
      const path = workspace.path('a');
      const changes = pairs.map(([before, word], at) => ({ path, before, after: `${word} ${at}\n` }));
      const { block } = await changePreview([path], changes, everywhere, { cwd: '/', mask: (text) => text });
      for (const { after } of changes) expect(`${block.text}\n`).toContain(`+${after}`);
    }),
  );
});

test('a spoilt form is refused, or each answer to it lands in a field of its own', () => {
  const properties = {
    size: { type: 'integer', description: 'How many?' },
    tags: { type: 'array', items: { anyOf: [{ const: 'a', title: 'A' }] } },
    tags_custom: { type: 'string' },
  };
  fc.assert(
    fc.property(spoilings, (changes) => {
      const form = formRequest.safeParse(
        spoilt({ message: 'Tell me.', requestedSchema: { properties } }, changes),
      ).data;
      if (!form) return;
      const questions = questionsOf(form).map(({ input }) => input);
      const answers = questions.map(({ choices }) => choices[0] ?? '7');
      expect(Object.keys(contentOf(form, answers))).toHaveLength(answers.length);
    }),
  );
});
