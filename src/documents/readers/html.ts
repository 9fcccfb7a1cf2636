import { Defuddle } from 'defuddle/node';
import { parseHTML } from 'linkedom';
import type { DocumentFile, Reading } from '../contract.ts';
import { htmlText } from './html-text.ts';

/** Finding the main content takes seconds at this many tags, and grows faster than the page. */
const MAX_TAGS = 30_000;

/** The main content as Markdown, or nothing for a page with no text. `name` is its address, and `data` is UTF-8. */
export async function read({ name, data }: DocumentFile): Promise<Reading> {
  const source = data.toString();
  if (source.split('<', MAX_TAGS + 1).length > MAX_TAGS)
    return {
      text: htmlText(source, name),
      notes: ['The page is very large, so this is all its text, menus included.'],
    };
  const html =
    /<html[\s>]/i.test(source) && /<body[\s>]/i.test(source)
      ? source
      : `<html><body>${source.replace(/<(!doctype|\/?(html|head|body))(\s[^>]*)?>/gi, '')}</body></html>`;
  // With `useAsync`, Defuddle would tell other sites' APIs what is being read.
  const { title, content } = await Defuddle(parseHTML(html).document, name, { markdown: true, useAsync: false });
  const text = content.replace(/!\[([^\]]*)\]\(data:[^)]*\)/g, '$1').trim();
  return { text: text && `${title ? `# ${title}\n\n` : ''}${text}\n` };
}
