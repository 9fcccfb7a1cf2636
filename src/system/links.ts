// Finds the web addresses in a text. Where the end of one is in doubt, each reading is given. Pure.
import { unescape as percentDecoded } from 'node:querystring';

const MAX_LENGTH = 4096;
const MAX_LINKS = 1000;

const WITH_SCHEME = /https?:\/\/[^\s<>"`，。；：！？、（）【】《》“”]+/gi;
/** A name with no scheme, but not the end of a path or of a mail address. */
const BARE =
  /(?<![\w@./\\~-])(?:[a-z\d-]{1,63}\.){1,8}([a-z]{2,24})(?::\d{1,5})?(?:[/?#][^\s<>"`，。；：！？、（）【】《》“”]*|(?![\w@-]|\.\w))/gi;
/** Such a name is far more often a file's than a site's. */
const FILE_ENDING =
  /^(md|py|sh|rs|pl|ps|so|zip|mov|txt|log|csv|json|ya?ml|toml|[cm]?[jt]sx?|html?|pdf|docx?|xlsx?|png|jpe?g)$/i;
/** The target of a Markdown link, or of a link in the browser's outline. */
const TARGET = /(?:\]\(<?|\/url: "?)([^\s<>"]+)/g;

/** Up to the first closing bracket that it did not open. */
function balanced(run: string): string {
  let depth = 0;
  for (const { 0: mark, index } of run.matchAll(/[()[\]]/g)) {
    depth += mark === '(' || mark === '[' ? 1 : -1;
    if (depth < 0) return run.slice(0, index);
  }
  return run;
}

/** As it stands, without the sentence's punctuation, and without Chinese that follows with no space. */
function readings(run: string): string[] {
  if (run.length > MAX_LENGTH) return [];
  const whole = balanced(run.replaceAll('\\', ''));
  return [whole, whole.replace(/[^ -~].*/s, '')].flatMap((each) => [each, each.replace(/[.,;:!?'*]{1,4}$/, '')]);
}

function parsed(texts: string[], base?: string): URL[] {
  const urls = [...new Set(texts)].flatMap((text) => (URL.canParse(text, base) ? new URL(text, base) : []));
  return urls.filter(({ protocol }) => /^https?:$/.test(protocol));
}

function withScheme(text: string): string[] {
  return (text.match(WITH_SCHEME) ?? []).flatMap(readings);
}

/** Those in a person's words, who often leaves out the scheme. */
export function addressesIn(text: string): URL[] {
  const bare = [...text.replace(WITH_SCHEME, ' ').matchAll(BARE)]
    .filter(([, ending = '']) => !FILE_ENDING.test(ending))
    .flatMap(([run]) => readings(run))
    .flatMap((rest) => [`https://${rest}`, `http://${rest}`]);
  return parsed([...withScheme(text), ...bare]);
}

/**
 * The links near the start of the text of the page at `page`. A page can repeat what it was asked with, so a link to
 * another host that `page` itself mentions is not the page's own.
 */
export function linksIn(text: string, page: string): string[] {
  const { hostname, pathname, search, hash } = new URL(page);
  const asked = percentDecoded(pathname + search + hash).toLowerCase();
  const found = new Set<string>();
  for (const [run, target] of firstMatches(text)) {
    for (const url of parsed(readings(target ?? run), page))
      if (url.hostname === hostname || !asked.includes(url.hostname)) found.add(url.href);
  }
  return [...found];
}

function* firstMatches(text: string): Generator<RegExpMatchArray> {
  for (const pattern of [TARGET, WITH_SCHEME]) {
    let left = MAX_LINKS;
    // The space ends each link's target before the next one begins.
    for (const match of text.replaceAll('](', ' ](').matchAll(pattern)) {
      if (left-- === 0) break;
      yield match;
    }
  }
}
