// The keys that can be pressed, under the names that people and models give them. Pure.

export type Modifier = 'ctrl' | 'alt' | 'shift' | 'super';

export interface KeyCombination {
  modifiers: Modifier[];
  /** X11's name for it, which Wayland shares. */
  keysym: string;
  /** On macOS, a key code or else the character. */
  mac: number | string;
}

const MODIFIERS = new Map<string, Modifier>([
  ['ctrl', 'ctrl'],
  ['control', 'ctrl'],
  ['alt', 'alt'],
  ['option', 'alt'],
  ['shift', 'shift'],
  ...['super', 'cmd', 'command', 'win', 'meta'].map((name): [string, Modifier] => [name, 'super']),
]);

type Key = [keysym: string, mac: number | string, ...aliases: string[]];

// biome-ignore format: a table
const KEYS: Key[] = [
  ['Return', 36, 'enter'], ['Tab', 48], ['space', 49], ['BackSpace', 51], ['Escape', 53, 'esc'], ['Delete', 117, 'del'],
  ['Home', 115], ['End', 119], ['Page_Up', 116, 'pageup'], ['Page_Down', 121, 'pagedown'], ['Insert', 114],
  ['Left', 123], ['Right', 124], ['Down', 125], ['Up', 126], ['Super_L', 55, 'super', 'win'],
  ['plus', '+'], ['minus', '-'], ['equal', '='], ['comma', ','], ['period', '.'], ['slash', '/'], ['backslash', '\\'],
  ['semicolon', ';'], ['apostrophe', "'"], ['grave', '`'], ['bracketleft', '['], ['bracketright', ']'],
  ...[122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111].map((code, index): Key => [`F${index + 1}`, code]),
  ...[...'abcdefghijklmnopqrstuvwxyz0123456789'].map((character): Key => [character, character]),
];

/** Parses `ctrl+shift+t`. The result holds only names from the tables, so no program can mistake one for an option. */
export function parseKeys(typed: string): KeyCombination {
  const names = typed
    .toLowerCase()
    .replace(/(^|\+)\s*\+\s*$/, '$1plus')
    .split('+')
    .map((name) => name.trim());
  const last = names.pop() ?? '';
  const key = KEYS.find(([keysym, mac, ...aliases]) => [keysym.toLowerCase(), mac, ...aliases].includes(last));
  const modifiers = names.flatMap((name) => MODIFIERS.get(name) ?? []);
  if (!key || modifiers.length < names.length) {
    throw new Error(
      `${JSON.stringify(typed)} is not a key combination. Give any of ctrl, alt, shift and super (cmd), then one key: \
a letter, a digit, F1 to F12, Enter, Tab, Esc, Space, Backspace, Delete, Home, End, PageUp, PageDown, Up, Down, Left or Right.`,
    );
  }
  return { modifiers: [...new Set(modifiers)], keysym: key[0], mac: key[1] };
}
