import fc from 'fast-check';
import { expect, test } from 'vitest';
import { macos, wayland, x11 } from '../../../src/features/desktop/backends.ts';
import { checkPrograms, detectDesktop } from '../../../src/features/desktop/detect.ts';
import { parseKeys } from '../../../src/features/desktop/keys.ts';
import { previewOf } from '../../../src/features/desktop/steps.ts';

const screen = { width: 2000, height: 1000 };

test('a text is the last argument, after the end of options, and changes no other', () => {
  fc.assert(
    fc.property(
      fc.string(),
      fc.constantFrom(x11, wayland, macos),
      fc.constantFrom('-', '中'),
      (rest, system, start) => {
        const [[command], [usual]] = [start + rest, start].map((text) =>
          system.input({ action: 'type', text }, screen),
        );
        expect(command).toEqual([...usual.slice(0, -1), start + rest]);
        expect(usual.slice(0, -1)).toContain('--');
      },
    ),
  );
});

test("keys are read loosely, and given in each system's own terms", () => {
  const press = (system) => system.input({ action: 'keys', keys: 'Cmd + Shift + enter' }, screen)[0];
  expect(press(x11).at(-1)).toBe('super+shift+Return');
  expect(press(wayland).join(' ')).toBe('wtype -M logo -M shift -k Return -m logo -m shift');
  expect(press(macos).slice(-4)).toEqual(['code', '36', 'command', 'shift']);
  expect(parseKeys('ctrl++').keysym).toBe('plus');
  for (const keys of ['', 'exec', '--window', 'a b', 'hyper+a', 'ctrl+'])
    expect(() => parseKeys(keys)).toThrow('not a key');
});

test('a missing display or program is named', () => {
  expect(() => detectDesktop({}, {}, 'linux')).toThrow('no display');
  const desktop = detectDesktop({}, { WAYLAND_DISPLAY: 'wayland-test', PATH: '' }, 'linux');
  expect(() => checkPrograms([{ action: 'type', text: 'a' }], desktop)).toThrow('wtype');
  expect(() => checkPrograms([{ action: 'screenshot' }], desktop)).toThrow('grim');
});

test('a long text is on the card whole, and cannot pass for other steps', () => {
  const text = `${'x'.repeat(100)}\n2. Take a screenshot`;
  expect(previewOf([{ action: 'type', text }]).block.text).toBe(`1. ${JSON.stringify(text)}`);
});
