// Finds the web addresses in a text. Where the end of one is in doubt, each reading is given. Pure.

const MAX_LENGTH = 4096;
const MAX_LINKS = 2000;

const WITH_SCHEME = /https?:\/\/[^\s<>"`，。；：！？、（）【】《》“”]+/gi;
/** A name with no scheme, but not the end of a path or of a mail address. */
const BARE =
  /(?<![\w@./\\~-])(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24}(?::\d{1,5})?(?:[/?#][^\s<>"`，。；：！？、（）【】《》“”]*|(?![\w@-]|\.\w))/gi;
/** With any other ending, a bare name may as well be a file's, as `setup.sh` and `app.db` are. */
const SITE_ENDING =
  /^www\.|[/?]|\.(com|net|org|edu|gov|info|io|ai|app|dev|co|me|xyz|top|tech|site|cloud|cn|hk|tw|jp|uk|de|fr|us)(:|$)/i;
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

/** One address can follow another with no space between them. */
function withScheme(text: string): string[] {
  return (text.match(WITH_SCHEME) ?? []).flatMap((run) => [run, ...run.split(/(?=https?:\/\/)/i)]).flatMap(readings);
}

function bareIn(text: string): string[] {
  return (text.replace(WITH_SCHEME, ' ').match(BARE) ?? []).flatMap(readings);
}

function withAnyScheme(rest: string): string[] {
  return [`https://${rest}`, `http://${rest}`];
}

/** Those in a person's words, who often leaves out the scheme. */
export function addressesIn(text: string): URL[] {
  return parsed([...withScheme(text), ...bareIn(text).flatMap(withAnyScheme)]);
}

/** The same, without the names that could be files. */
export function certainAddressesIn(text: string): URL[] {
  return parsed([
    ...withScheme(text),
    ...bareIn(text)
      .filter((rest) => SITE_ENDING.test(rest))
      .flatMap(withAnyScheme),
  ]);
}

/** The first links in the text of the page at `page`, which may be Markdown, an outline, XML or JSON. */
export function linksIn(text: string, page: string): string[] {
  const unescaped = text.replaceAll('\\/', '/').replace(/&amp;|\\u0026/g, '&');
  const texts = [...firstMatches(unescaped)].flatMap(([run, target]) => readings(target ?? run));
  return [...new Set(parsed(texts, page).map(({ href }) => href))];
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
