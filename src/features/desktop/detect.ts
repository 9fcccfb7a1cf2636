// Detects the kind of desktop, and checks that the programs for the steps are installed.
import type { DesktopConfig } from '../../config/schema/desktop.ts';
import { findProgram } from '../../system/programs.ts';
import { type Backend, type Command, macos, wayland, x11 } from './backends.ts';
import type { Step } from './steps.ts';

const NO_DISPLAY = `There is no display: Nodgate was not started from a desktop session. The owner can start it from one, \
or name an X11 display in config.json: "desktop": { "enabled": true, "display": ":0" }.`;

export interface Desktop {
  backend: Backend;
  env: NodeJS.ProcessEnv;
}

export function detectDesktop(
  { display }: DesktopConfig,
  env: NodeJS.ProcessEnv,
  platform = process.platform,
): Desktop {
  // In any other locale xdotool refuses Chinese.
  const utf8 = { ...env, LC_ALL: platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8' };
  if (display) return { backend: x11, env: { ...utf8, DISPLAY: display } };
  if (platform === 'darwin') return { backend: macos, env: utf8 };
  if (env.WAYLAND_DISPLAY) return { backend: wayland, env: utf8 };
  if (env.DISPLAY) return { backend: x11, env: utf8 };
  throw new Error(NO_DISPLAY);
}

/** The first of `commands` whose program is installed. */
export function firstInstalled(commands: Command[], { env }: Desktop): Command {
  const found = commands.find(([program]) => findProgram([program], env));
  if (found) return found;
  const names = commands.map(([program]) => program).join(' or ');
  throw new Error(`This needs the program ${names}, which is not installed. Ask the owner to install it.`);
}

/** Throws if a program is missing. Call it before the card, so that nobody approves steps that cannot run. */
export function checkPrograms(steps: Step[], desktop: Desktop): void {
  for (const step of steps) {
    // A step with a position needs a screenshot too, to measure the screen.
    if (step.action === 'screenshot' || 'x' in step) firstInstalled(desktop.backend.capture(''), desktop);
    if (step.action === 'screenshot') continue;
    for (const command of desktop.backend.input(step, { width: 1, height: 1 })) firstInstalled([command], desktop);
  }
}
