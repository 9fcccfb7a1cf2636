import { extname } from 'node:path';
import { type Text, t } from '../../i18n/text.ts';

export const unreadAttachments = (count: number): Text => t(`attachments (${count})`, `${count} 个附件`);

/** Gives each file a name of one line that chooses only it: a second `a.csv` becomes `a-2.csv`. */
export function byUniqueName<File>(files: readonly File[], nameOf: (file: File) => string): Map<string, File> {
  const named = new Map<string, File>();
  for (const file of files) {
    const given = nameOf(file)
      .normalize()
      .replace(/\p{Cc}/gu, ' ');
    const extension = extname(given);
    let name = given;
    for (let copy = 2; named.has(name); copy++)
      name = `${given.slice(0, given.length - extension.length)}-${copy}${extension}`;
    named.set(name, file);
  }
  return named;
}
