// The styles of one XML file of an OpenDocument package: what they strike out or hide, and how they number lists.

import type { ListLevel } from './list-numbers.ts';
import type { Style } from './story.ts';
import type { XmlElement } from './xml.ts';

const MAX_INHERITED = 20;
/** By the first sign of `num-format`, which is an example such as `一, 二, 三, ...`. */
const NUMBER_FORMATS: Record<string, string> = {
  '': 'none',
  '0': 'decimalZero',
  a: 'lowerLetter',
  A: 'upperLetter',
  i: 'lowerRoman',
  I: 'upperRoman',
  一: 'chineseCounting',
  壹: 'chineseLegalSimplified',
  甲: 'ideographTraditional',
  子: 'ideographZodiac',
  '①': 'decimalEnclosedCircle',
};

function listLevel({ name, attributes }: XmlElement, level: number): ListLevel {
  const shown = Math.min(Number(attributes['display-levels'] ?? 1), level);
  const numbers = Array.from({ length: shown }, (_, at) => `%${level - shown + at + 1}`).join('.');
  const isNumber = name === 'list-level-style-number' || name === 'outline-level-style';
  const format = isNumber ? (NUMBER_FORMATS[attributes['num-format']?.charAt(0) ?? ''] ?? 'decimal') : 'bullet';
  const classic =
    (attributes['num-prefix'] ?? '') + (format === 'none' ? '' : numbers) + (attributes['num-suffix'] ?? '');
  return {
    format,
    pattern: attributes['num-list-format']?.replace(/%(\d+)%/g, '%$1') ?? classic,
    start: Number(attributes['start-value'] ?? 1),
    legal: attributes['is-legal'] === 'true',
  };
}

/** For a `text-position` such as `super 58%` or `-33% 58%`. */
export function scriptAt(position = ''): Style['script'] {
  const rise = Number.parseFloat(position.replace('super', '1').replace('sub', '-1'));
  return rise > 0 ? 'super' : rise < 0 ? 'sub' : undefined;
}

export class OdfStyles {
  readonly #styles = new Map<string, XmlElement>();

  /** A file's automatic styles are its own. The named ones are in styles.xml. */
  constructor(file: XmlElement | undefined, shared: XmlElement | undefined) {
    for (const style of [shared?.child('styles'), file?.child('automatic-styles')].flatMap(
      (list) => list?.children() ?? [],
    )) {
      const { family = style.name, name } = style.attributes;
      this.#styles.set(style.name === 'outline-style' ? style.name : `${family} ${name}`, style);
    }
  }

  /** An attribute of a style or of its properties, or else of the styles that it inherits from. */
  setting(family: string, name: string | undefined, attribute: string): string | undefined {
    let style = this.#styles.get(`${family} ${name}`);
    for (let count = 0; style && count < MAX_INHERITED; count++) {
      const found = [style, ...style.children()].find(({ attributes }) => attribute in attributes);
      if (found) return found.attributes[attribute];
      style = this.#styles.get(`${family} ${style.attributes['parent-style-name']}`);
    }
    return undefined;
  }

  /** `outer`, changed by what the style sets. */
  text(family: 'paragraph' | 'text', name: string | undefined, outer: Style): Style {
    const [line, display, position, font] = ['text-line-through-style', 'display', 'text-position', 'font-name'].map(
      (key) => this.setting(family, name, key),
    );
    return {
      ...outer,
      struck: line ? line !== 'none' : outer.struck,
      hidden: display === 'none' || outer.hidden,
      script: position ? scriptAt(position) : outer.script,
      // A second definition of a font has a digit after its name.
      font: font?.replace(/(?<=Symbol|Wingdings|Wingdings 2)\d$/, '') ?? outer.font,
    };
  }

  /** The levels of a list style. With no name, those of the headings. */
  levels(name?: string): ListLevel[] {
    const levels: ListLevel[] = [];
    for (const each of this.#styles.get(name === undefined ? 'outline-style' : `list-style ${name}`)?.children() ??
      []) {
      const level = Number(each.attributes.level);
      if (level >= 1 && level <= 10) levels[level - 1] = listLevel(each, level);
    }
    return levels;
  }
}
