// What Nodgate gives every Python script: the document skills' helpers, and a font with Chinese, which matplotlib's own lacks.
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { packagePath } from '../../../system/package.ts';

const HELPERS = packagePath('config/python');
const FONTS = packagePath('config/fonts');
const FONT = { family: 'WenQuanYi Micro Hei', file: 'wqy-microhei.ttc' };

/** A script must be able to read these. */
export const SUPPORT_PATHS = [HELPERS, FONTS];

/** Writes matplotlib's settings into `folder`, and returns `env` with the variables that lead to it all. */
export function withPythonSupport(env: NodeJS.ProcessEnv, folder: string, scratch: string): NodeJS.ProcessEnv {
  const settings = join(folder, 'matplotlibrc');
  const families = `${FONT.family}, DejaVu Sans`;
  // With `font.family` set too, a script that names a missing font as `font.sans-serif` still gets this one.
  writeFileSync(settings, `font.family: ${families}\nfont.sans-serif: ${families}\naxes.unicode_minus: False\n`);
  mkdirSync(join(folder, 'fonts'));
  symlinkSync(join(FONTS, FONT.file), join(folder, 'fonts', FONT.file));
  return {
    ...env,
    PYTHONPATH: [HELPERS, env.PYTHONPATH].filter(Boolean).join(delimiter),
    MPLBACKEND: 'Agg',
    MATPLOTLIBRC: settings,
    XDG_DATA_HOME: folder,
    // The user's own list of fonts was made without this one.
    MPLCONFIGDIR: join(scratch, '.cache', 'matplotlib'),
  };
}
