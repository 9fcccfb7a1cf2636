import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scheduleInput } from '../../../../src/features/automations/tool-input.ts';
import { WatchBuilder } from '../../../../src/features/automations/watches/builder.ts';
import { spoilings, spoilt } from '../../../channels/spoil.ts';

test('a spoilt watch of an address is refused with a reason, or keeps each of its tests, also after an update', () => {
  const builder = new WatchBuilder({ network: { machine: () => ({ ports: new Set(), addresses: [] }) } });
  const url = fc.string({ unit: fc.constantFrom(...'a.:/@[]%中 ', 'http://', '::1', 'shop.test') });
  const watches = fc.record(
    { url, contains: fc.string(), appears: fc.string(), changes: fc.boolean() },
    { requiredKeys: ['url'] },
  );
  fc.assert(
    fc.property(watches, fc.option(spoilings), (watch, changes) => {
      const input = scheduleInput.safeParse(spoilt({ action: 'create', watch }, changes ?? [])).data;
      if (!input?.watch) return;
      let built;
      try {
        built = builder.build(input, { found: [] });
      } catch (error) {
        return void expect(error).not.toBeInstanceOf(TypeError);
      }
      expect(built.url).toMatch(/^https?:\/\//);
      for (const key of ['contains', 'appears', 'changes']) expect(built[key]).toBe(input.watch[key] || undefined);
      expect(builder.build({ action: 'update' }, { found: [] }, built)).toEqual(built);
    }),
  );
});
