// Which desktop there is, and whether it has the programs that some steps need.
import type { DesktopConfig } from '../../config/schema/desktop.ts';
import { findProgram } from '../../system/programs.ts';
import type { Step } from './steps.ts';
import { type Command, macos, type System, wayland, x11 } from './systems.ts';

const NO_DISPLAY = `There is no display: Nodgate was not started from a desktop session. The owner can start it from one, \
or name an X11 display in config.json: "desktop": { "enabled": true, "display": ":0" }.`;

export interface Seat {
  system: System;
  env: NodeJS.ProcessEnv;
}

export function seatOf({ display }: DesktopConfig, env: NodeJS.ProcessEnv, platform = process.platform): Seat {
  // In any other locale xdotool refuses Chinese.
  const utf8 = { ...env, LC_ALL: platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8' };
  if (display) return { system: x11, env: { ...utf8, DISPLAY: display } };
  if (platform === 'darwin') return { system: macos, env: utf8 };
  if (env.WAYLAND_DISPLAY) return { system: wayland, env: utf8 };
  if (env.DISPLAY) return { system: x11, env: utf8 };
  throw new Error(NO_DISPLAY);
}

/** The first of `commands` whose program is installed. */
export function available(commands: Command[], { env }: Seat): Command {
  const found = commands.find(([program]) => findProgram([program], env));
  if (found) return found;
  const names = commands.map(([program]) => program).join(' or ');
  throw new Error(`This needs the program ${names}, which is not installed. Ask the owner to install it.`);
}

/** Throws now, so that nobody is asked about steps that cannot all be done. */
export function checkPrograms(steps: Step[], seat: Seat): void {
  for (const step of steps) {
    // A position is worked out from a capture.
    if (step.action === 'screenshot' || 'x' in step) available(seat.system.capture(''), seat);
    if (step.action === 'screenshot') continue;
    for (const command of seat.system.input(step, { width: 1, height: 1 })) available([command], seat);
  }
}
