// matplotlib's own font has no Chinese, and draws a box for each character.
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { outputOf } from '../../../system/programs.ts';

export interface Font {
  family: string;
  file: string;
}

const ON_MACOS: Font = { family: 'Hiragino Sans GB', file: '/System/Library/Fonts/Hiragino Sans GB.ttc' };
const SANS = /hei|sans|gothic/i;

export async function chineseFont(env: NodeJS.ProcessEnv): Promise<Font | undefined> {
  if (process.platform === 'darwin') return ON_MACOS;
  // matplotlib sees only the first face in a collection.
  const listed = await outputOf(['fc-list', '-f', '%{family[0]}\t%{file}\n', ':lang=zh-cn:index=0:outline=true'], env);
  const fonts = [...(listed ?? '').matchAll(/^(.+)\t(.+)$/gm)].map(([, family = '', file = '']) => ({ family, file }));
  fonts.sort((a, b) => a.file.localeCompare(b.file));
  return fonts.find(({ family }) => SANS.test(family)) ?? fonts[0];
}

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
