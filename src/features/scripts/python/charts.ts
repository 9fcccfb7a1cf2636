// matplotlib's own font has no Chinese, and draws a box for each character.
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Font } from '../../../system/fonts.ts';

/** Writes matplotlib's settings into `folder`, and returns the variables that point to them. */
export function chartSettings(folder: string, font: Font | undefined): NodeJS.ProcessEnv {
  if (!font) return { MPLBACKEND: 'Agg' };
  const settings = join(folder, 'matplotlibrc');
  writeFileSync(settings, `font.sans-serif: ${font.family}, DejaVu Sans\naxes.unicode_minus: False\n`);
  // A font in the user's home would not be found from a script's.
  mkdirSync(join(folder, 'fonts'));
  symlinkSync(font.file, join(folder, 'fonts', basename(font.file)));
  return { MPLBACKEND: 'Agg', MATPLOTLIBRC: settings, XDG_DATA_HOME: folder };
}
