// Finds an installed font that has Chinese characters.
import { outputOf } from './programs.ts';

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
