import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hookPermission } from '../../../src/features/mcp-server/permission.ts';

test("a patch's card names every file and shows every changed line", () => {
  const words = fc.constantFrom('a', '中', '$&', '*** End Patch', '*** Add File: b', '@@', ' ');
  const line = fc.tuple(fc.constantFrom('+', '-'), fc.array(words)).map(([sign, rest]) => `${sign}${rest.join('')};`);
  const file = fc.tuple(fc.constantFrom('Add', 'Update', 'Delete'), fc.constantFrom('a b', '$1', '中'), fc.array(line));
  return fc.assert(
    fc.asyncProperty(fc.array(file, { minLength: 1 }), fc.constantFrom('\n', '\r\n'), async (files, end) => {
      const body = files.flatMap(([verb, path, lines]) => [`*** ${verb} File: ${path}`, ...lines]);
      const input = { command: ['*** Begin Patch', ...body, '*** End Patch'].join(end) };
      const plan = hookPermission.plan({ tool: 'apply_patch', input, cwd: '/', project: 'a' });
      expect(plan.subject).toBe(files.map(([, path]) => path).join(', '));
      const { block } = await plan.preview();
      expect(block.text.match(/^[+-].*;$/gm) ?? []).toEqual(files.flatMap(([, , lines]) => lines));
    }),
  );
});
