// Reads a message as Discord's apps do, as far as that is known: the first rule that matches at each place wins.
const inner = (match, found) => read(match[1], found, true);
const keep = (kind) => (match, found) => {
  const code = match.at(-1).replaceAll('\u200b', '');
  found[kind].push(code);
  return code;
};

const RULES = [
  [/^\\([^0-9A-Za-z\s])/, (match) => match[1]],
  [/^```(?:[\w+#.-]+\n)?\n*([^\n].*?)\n*```/s, keep('blocks')],
  [/^(`+)(.*?[^`])\1(?!`)/s, keep('spans')],
  [
    /^(?:<[@#][!&]?\d+>|@everyone|@here)/,
    (match, found) => {
      found.mentions.push(match[0]);
      return match[0];
    },
  ],
  [
    /^\[([^\]]+)\]\(<(https?:[^\s>]+)>\)|^<(https?:[^\s>]+)>|^(https?:\/\/[^\s<]+)/,
    ([, label, ...targets], found) => {
      found.links.push(targets.find(Boolean));
      return label ?? found.links.at(-1);
    },
  ],
  [/^\*\*((?:\\.|[^\\])+?)\*\*(?!\*)/s, inner],
  [/^\*(?=\S)((?:\*\*|\\.|[^*\\])+?)\*(?!\*)/s, inner],
  [/^__?((?:\\.|[^\\])+?)__?/s, inner],
  [/^~~((?:\\.|[^\\])+?)~~/s, inner],
  [/^\|\|(.+?)\|\|/s, () => '▇'],
];
const LINE_RULES = [
  [/^(?:> [^\n]*(?:\n|$))+/, (match, found) => read(match[0].replace(/^> /gm, ''), found, true)],
  [/^(?:#{1,3}|-#) ([^\n]*)/, inner],
];

function read(source, found, nested = false) {
  let text = '';
  for (let at = 0; at < source.length; ) {
    const startsLine = at === 0 ? !nested : source[at - 1] === '\n';
    const rest = source.slice(at);
    const [pattern, show] = [...(startsLine ? LINE_RULES : []), ...RULES].find(([each]) => each.test(rest)) ?? [];
    const match = pattern?.exec(rest);
    text += match ? show(match, found) : rest[0];
    at += match ? match[0].length : 1;
  }
  return text;
}

/** The `text` that a person sees, and the code `blocks`, code `spans`, `links` and `mentions` in it. */
export function asSeen(content) {
  const found = { blocks: [], spans: [], links: [], mentions: [] };
  return { text: read(content, found).replaceAll('\u200b', ''), ...found };
}
