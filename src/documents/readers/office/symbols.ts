// Symbol fonts draw other signs than their characters stand for. A ticked box in a form is often one of them.

function table(codes: string, signs: string): Map<string, string | undefined> {
  return new Map([...codes].map((code, at) => [code, signs[at]]));
}

const FONTS: Record<string, Map<string, string | undefined>> = {
  symbol: table(
    'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ\xa3\xa5\xac\xae\xb0\xb1\xb3\xb4\xb7\xb8\xb9\xbb\xd6\xe5',
    'αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ≤∞←→°±≥×•÷≠≈√∑',
  ),
  wingdings: table('JLlnopqrx\x9f\xa1\xa7\xa8\xd8\xdf\xe0\xe8\xfb\xfc\xfd\xfe', '☺☹●■☐☐☐☐☒•○▪☐➢←→→✗✓☒☑'),
  'wingdings 2': table('OPQRST\xa2\xa3', '✗✓☒☑☒☒■☐'),
};

/** What `text` looks like in `font`. Word stores a symbol either as a byte, or as that byte plus U+F000. */
export function inFont(text: string, font = ''): string {
  const name = font.toLowerCase();
  const signs = FONTS[name];
  if (!signs) return text;
  return text.replace(/[!-\xff\uf020-\uf0ff]/g, (character) => {
    const code = String.fromCharCode(character.charCodeAt(0) & 0xff);
    return signs.get(code) ?? (code === ' ' || (name === 'symbol' && code < '\x7f') ? code : '[Symbol]');
  });
}

export function checkBox(isChecked: boolean): string {
  return isChecked ? '☒' : '☐';
}
