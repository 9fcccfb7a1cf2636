// The commands for a step on X11, Wayland and macOS. Pure. A text is always one argument, never part of a script.
import { parseKeys } from './keys.ts';
import type { Step } from './steps.ts';

export type Command = [program: string, ...args: string[]];
export type InputStep = Exclude<Step, { action: 'screenshot' }>;

export interface Size {
  width: number;
  height: number;
}

export interface Backend {
  /** Any one of these saves the screen as a PNG. */
  capture(file: string): Command[];
  /** Commands to run in order. Positions are pixels of a full-size screenshot, whose size is `screen`. */
  input(step: InputStep, screen: Size): Command[];
}

/** xdotool briefly remaps a spare key for each character that the keyboard lacks. A slow window would miss it. */
const KEY_DELAY_MS = { ascii: 12, other: 240 };

const isAscii = (text: string): boolean => /^\p{ASCII}*$/u.test(text);
const toArgs = (...parts: (string | number)[]): string[] => parts.map(String);

export const x11: Backend = {
  capture: (file) => [
    ['maim', file],
    ['scrot', '--silent', file],
    ['import', '-silent', '-window', 'root', file],
  ],
  input: (step) => {
    if (step.action === 'type') {
      const delay = KEY_DELAY_MS[isAscii(step.text) ? 'ascii' : 'other'];
      // To xdotool a line break is the Linefeed key, which most programs ignore.
      return [
        ['xdotool', ...toArgs('type', '--clearmodifiers', '--delay', delay, '--', step.text.replaceAll('\n', '\r'))],
      ];
    }
    if (step.action === 'keys') {
      const { modifiers, keysym } = parseKeys(step.keys);
      return [['xdotool', 'key', '--clearmodifiers', [...modifiers, keysym].join('+')]];
    }
    const [button, times] =
      step.action === 'scroll'
        ? [step.direction === 'up' ? 4 : 5, step.notches]
        : [{ left: 1, double: 1, middle: 2, right: 3 }[step.button], step.button === 'double' ? 2 : 1];
    return [['xdotool', ...toArgs('mousemove', step.x, step.y, 'click', '--repeat', times, '--delay', 50, button)]];
  },
};

export const wayland: Backend = {
  // At scale 1 a pixel is the pointer's unit.
  capture: (file) => [['grim', '-s', '1', file]],
  input: (step) => {
    if (step.action === 'type') return [['wtype', '--', step.text]];
    if (step.action === 'keys') {
      const { modifiers, keysym } = parseKeys(step.keys);
      const each = (flag: string): string[] => modifiers.flatMap((name) => [flag, name === 'super' ? 'logo' : name]);
      return [['wtype', ...each('-M'), '-k', keysym, ...each('-m')]];
    }
    const move: Command = ['ydotool', ...toArgs('mousemove', '--absolute', '-x', step.x, '-y', step.y)];
    if (step.action === 'scroll') {
      const turn = step.direction === 'up' ? step.notches : -step.notches;
      return [move, ['ydotool', ...toArgs('mousemove', '--wheel', '-x', 0, '-y', turn)]];
    }
    const button = { left: '0xC0', double: '0xC0', right: '0xC1', middle: '0xC2' }[step.button];
    return [move, ['ydotool', ...toArgs('click', '--repeat', step.button === 'double' ? 2 : 1, button)]];
  },
};

/** The position is passed as fractions of the screen, since a Retina display has more pixels than pointer points. */
const MAC_POINTER = `ObjC.import('Cocoa');
function run([across, down, what, amount]) {
  const { width, height } = $.NSScreen.screens.objectAtIndex(0).frame.size;
  const at = { x: across * width, y: down * height };
  const post = (type, button, count) => {
    const event = $.CGEventCreateMouseEvent(null, type, at, button);
    $.CGEventSetIntegerValueField(event, 1, count);
    $.CGEventPost(0, event);
    delay(0.03);
  };
  post(5, 0, 0);
  if (what === 'scroll') return void $.CGEventPost(0, $.CGEventCreateScrollWheelEvent2(null, 1, 1, Number(amount), 0, 0));
  const [press, button] = { left: [1, 0], double: [1, 0], right: [3, 1], middle: [25, 2] }[what];
  for (let count = 1; count <= (what === 'double' ? 2 : 1); count++) {
    post(press, button, count);
    post(press + 1, button, count);
  }
}`;
const MAC_KEYS = `function run([how, key, ...held]) {
  const [events, using] = [Application('System Events'), held.map((name) => name + ' down')];
  if (how === 'code') events.keyCode(Number(key), { using });
  else events.keystroke(key, { using });
}`;
/** Keystrokes can type only the characters on the keyboard, so other text is pasted. */
const MAC_PASTE = `function run([text]) {
  const app = Application.currentApplication();
  app.includeStandardAdditions = true;
  app.setTheClipboardTo(text);
  Application('System Events').keystroke('v', { using: 'command down' });
}`;
const MAC_MODIFIERS = { ctrl: 'control', alt: 'option', shift: 'shift', super: 'command' };

function osascript(script: string, ...args: (string | number)[]): Command[] {
  return [['osascript', '-l', 'JavaScript', '-e', script, '--', ...toArgs(...args)]];
}

export const macos: Backend = {
  capture: (file) => [['screencapture', '-x', '-m', '-t', 'png', file]],
  input: (step, { width, height }) => {
    if (step.action === 'type')
      return isAscii(step.text) ? osascript(MAC_KEYS, 'text', step.text) : osascript(MAC_PASTE, step.text);
    if (step.action === 'keys') {
      const { modifiers, mac } = parseKeys(step.keys);
      const held = modifiers.map((name) => MAC_MODIFIERS[name]);
      return osascript(MAC_KEYS, typeof mac === 'number' ? 'code' : 'text', mac, ...held);
    }
    const at = [step.x / width, step.y / height];
    if (step.action === 'click') return osascript(MAC_POINTER, ...at, step.button);
    return osascript(MAC_POINTER, ...at, 'scroll', step.direction === 'up' ? step.notches : -step.notches);
  },
};
