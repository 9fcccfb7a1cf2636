// Graphviz copies some of its input, such as a font name, into the SVG unescaped. So the SVG is rebuilt from an
// allowlist of elements and attributes, none of which can run code, link or load anything. Pure.

const ELEMENTS = new Set(
  'svg g defs linearGradient radialGradient stop path polygon polyline ellipse text tspan'.split(' '),
);
const ATTRIBUTES = new Set(
  `width height viewBox transform id d points x y dx dy cx cy rx ry r fx fy x1 y1 x2 y2 offset gradientUnits style fill
  fill-opacity stroke stroke-width stroke-opacity stroke-dasharray text-anchor text-decoration baseline-shift font-size
  font-weight font-style xml:space`.split(/\s+/),
);
const PLAIN_VALUE = /^[\w\s#.,%+-]*$/;
/** The only other values allowed: a transform, a reference to a gradient in this file, and a gradient stop's colour. */
const OTHER_VALUE = /^(((scale|rotate|translate)\([\d\s.-]+\) ?)+|url\(#\w+\)|(stop-(color|opacity):[\w#.]+;)+)$/;

function escapeText(text: string): string {
  return text
    .replace(/[^\P{Cc}\n\t]|[\ufffe\uffff]/gu, '')
    .replace(/&(?!(amp|lt|gt|quot|apos|#\d+|#x[\da-f]+);)/g, '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;');
}

function rewriteTag(tag: string, rootAttributes: string): string {
  const [, closing, name = ''] = /^<(\/?)([\w:]+)/.exec(tag) ?? [];
  if (!ELEMENTS.has(name)) return '';
  if (closing) return `</${name}>`;
  const attributes = new Map<string, string>();
  for (const [whole, key = '', value = ''] of tag.matchAll(/\s([\w:-]+)="([^"]*)"/g)) {
    if (ATTRIBUTES.has(key) && (PLAIN_VALUE.test(value) || OTHER_VALUE.test(value))) attributes.set(key, whole);
  }
  const rest = `${name === 'svg' ? rootAttributes : ''}${tag.endsWith('/>') ? '/' : ''}`;
  return `<${name}${[...attributes.values()].join('')}${rest}>`;
}

/** All text is set in `fonts`, whatever the graph asked for. */
export function sanitizeSvg(svg: string, fonts: string[]): string {
  const families = fonts.map((font) => `'${font.replace(/[^\p{L}\p{N} ._-]/gu, '')}'`);
  const root = ` xmlns="http://www.w3.org/2000/svg" font-family="${[...families, 'sans-serif'].join(', ')}"`;
  return svg
    .replace(/<title>[^<]*<\/title>\n?/g, '')
    .replace(/(<[^<>]*>)|<?[^<]*/g, (piece, tag?: string) => (tag ? rewriteTag(tag, root) : escapeText(piece)))
    .trim();
}
