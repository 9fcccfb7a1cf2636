import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Field } from '../../../src/console/settings/fields.ts';
import { Problem } from '../../../src/i18n/problem.ts';
import { open } from '../../config/support.ts';

const CONFIG = `// mine
{ "approval": { "deny": ["run_bash:rm"] }, "mcp": { "servers": { "a": { "command": "x", "args": ["1", "2"] } } } }`;
const SERVER = ['mcp', 'servers', 'a'];

const fields = fc.constantFrom(
  [[], 'language'],
  [[], 'timezone'],
  [['approval'], 'deny'],
  [SERVER, 'command'],
  [SERVER, 'args'],
  [SERVER, 'env'],
);
const unit = fc.constantFrom(...'a1２中"\\/*=: \n', 'zh', 'UTC', 'A=', '__proto__', '${', '}', 'run_bash:');

test('whatever is typed in a field is refused and changes nothing, or is saved and can be saved again', () => {
  const { store, save, text } = open(CONFIG);
  const type = ([section, key], typed) => {
    const field = new Field(section, key, store.loaded, (shown) => shown);
    store.apply(field.edit(typed ?? field.view({}, 'en', false).value).edits);
  };
  fc.assert(
    fc.property(fields, fc.string({ unit, maxLength: 5 }), (field, typed) => {
      save(CONFIG);
      store.refresh();
      try {
        type(field, typed);
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        return void expect(text()).toBe(CONFIG);
      }
      const { config } = store.loaded;
      type(field);
      expect(store.loaded.config).toEqual(config);
      expect(text()).toContain('// mine');
    }),
  );
});
