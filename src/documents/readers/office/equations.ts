// Writes equations on one line, in the manner of LaTeX: from Office's markup (OMML) and from MathML.
import type { XmlElement } from './xml.ts';

export function script(mark: string, text: string): string {
  return text && `${mark}{${text}}`;
}

export function root(degree: string, text: string): string {
  return `\\sqrt${degree && `[${degree}]`}{${text}}`;
}

export function matrix(rows: string[][]): string {
  return `\\begin{matrix} ${rows.map((row) => row.join(' & ')).join(' \\\\ ')} \\end{matrix}`;
}

export function fromOmml(element: XmlElement): string {
  const each = (name: string): string[] => element.children(name).map(fromOmml);
  const part = (name: string): string => each(name).join('');
  const setting = (name: string): string | undefined => element.value(`${element.name}Pr`, name);
  const scripts = (): string => script('_', part('sub')) + script('^', part('sup'));
  switch (element.name) {
    case 't':
      return element.text;
    case 'del':
      return `[Deleted: ${element.children().map(fromOmml).join('')}]`;
    case 'f':
      return setting('type') === 'noBar'
        ? `{${part('num')} \\atop ${part('den')}}`
        : `\\frac{${part('num')}}{${part('den')}}`;
    case 'sSub':
    case 'sSup':
    case 'sSubSup':
      return part('e') + scripts();
    case 'sPre':
      return `{}${scripts()}${part('e')}`;
    case 'rad':
      return root(part('deg'), part('e'));
    case 'nary':
      return `${setting('chr') ?? '∫'}${scripts()} ${part('e')}`;
    case 'd':
      return (setting('begChr') ?? '(') + each('e').join(setting('sepChr') ?? '|') + (setting('endChr') ?? ')');
    case 'func':
      return `${part('fName')} ${part('e')}`;
    case 'limLow':
    case 'limUpp':
      return part('e') + script(element.name === 'limLow' ? '_' : '^', part('lim'));
    case 'acc':
      return part('e') + (setting('chr') ?? '\u0302');
    case 'bar':
      return `\\${setting('pos') === 'top' ? 'overline' : 'underline'}{${part('e')}}`;
    case 'm':
      return matrix(element.children('mr').map((row) => row.children('e').map(fromOmml)));
    case 'eqArr':
      return each('e').join(' \\\\ ');
    case 'oMathPara':
      return each('oMath').join(' \\\\ ');
    default:
      return element.name.endsWith('Pr') ? '' : element.children().map(fromOmml).join('');
  }
}

export function fromMathMl(element: XmlElement): string {
  if (element.name === 'mtable') return matrix(element.children().map((row) => row.children().map(fromMathMl)));
  const parts = element.children().map(fromMathMl);
  const [a = '', b = '', c = ''] = parts;
  const { open = '(', close = ')' } = element.attributes;
  switch (element.name) {
    case 'semantics':
      return a;
    case 'mfrac':
      return `\\frac{${a}}{${b}}`;
    case 'msqrt':
      return root('', parts.join(''));
    case 'mroot':
      return root(b, a);
    case 'msup':
    case 'mover':
      return a + script('^', b);
    case 'msub':
    case 'munder':
    case 'msubsup':
    case 'munderover':
      return a + script('_', b) + script('^', c);
    case 'mfenced':
      return open + parts.join(',') + close;
    default:
      return parts.length > 0 ? parts.join('') : element.text.trim();
  }
}
