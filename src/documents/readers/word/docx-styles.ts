// What a docx keeps outside its paragraphs: styles, which can strike out, hide or number them, and the rules of lists.

import { ListCounter, type ListLevel } from '../office/list-numbers.ts';
import type { Paragraph, Style } from '../office/story.ts';
import type { XmlElement } from '../office/xml.ts';

const LEVELS = 9;
const MAX_INHERITED = 20;

export function isOn(setting: XmlElement | undefined): boolean {
  return !!setting && !/^(0|false|off)$/.test(setting.attributes.val ?? '');
}

function byAttribute(elements: XmlElement[] | undefined, name: string): Map<string | undefined, XmlElement> {
  return new Map(elements?.map((element) => [element.attributes[name], element]));
}

/** A setting from the first of `sources` that has it. */
function setting(sources: (XmlElement | undefined)[], ...path: string[]): XmlElement | undefined {
  return sources.map((source) => source?.child(...path)).find(Boolean);
}

function listLevel(level: XmlElement): ListLevel {
  const restart = level.value('lvlRestart');
  return {
    format: level.all('numFmt').at(-1)?.value() ?? 'decimal',
    pattern: level.value('lvlText') ?? '',
    start: Number(level.value('start') ?? 0),
    legal: isOn(level.child('isLgl')),
    restartBefore: restart === undefined ? undefined : Number(restart),
  };
}

interface List {
  /** Lists of one definition count on from each other. */
  counter: ListCounter;
  levels: (ListLevel | undefined)[];
  /** The paragraph style that belongs to each level. */
  styles: (string | undefined)[];
  /** By level, the number that this list starts again from when it is first used. */
  restarts: (number | undefined)[];
}

export class DocxStyles {
  readonly #styles: Map<string | undefined, XmlElement>;
  readonly #lists = new Map<string | undefined, List>();

  constructor(styles: XmlElement | undefined, numbering: XmlElement | undefined) {
    this.#styles = byAttribute(styles?.children('style'), 'styleId');
    const definitions = byAttribute(numbering?.children('abstractNum'), 'abstractNumId');
    const lists = byAttribute(numbering?.children('num'), 'numId');
    const definitionOf = (id: string | undefined): XmlElement | undefined =>
      definitions.get(lists.get(id)?.value('abstractNumId'));
    const counters = new Map<XmlElement | undefined, ListCounter>();
    for (const [id, list] of lists) {
      const listStyle = this.#inherited(definitionOf(id)?.value('numStyleLink'))[0];
      const definition = definitionOf(listStyle?.value('pPr', 'numPr', 'numId') ?? id);
      const [own, overrides] = [
        byAttribute(definition?.children('lvl'), 'ilvl'),
        byAttribute(list.children('lvlOverride'), 'ilvl'),
      ];
      const keys = Array.from({ length: LEVELS }, (_, at) => String(at));
      const levels = keys.map((key) => overrides.get(key)?.child('lvl') ?? own.get(key));
      const counter = counters.get(definition) ?? new ListCounter();
      counters.set(definition, counter);
      this.#lists.set(id, {
        counter,
        levels: levels.map((level) => level && listLevel(level)),
        styles: levels.map((level) => level?.value('pStyle')),
        restarts: keys
          .map((key) => overrides.get(key)?.value('startOverride'))
          .map((start) => (start ? Number(start) : undefined)),
      });
    }
  }

  /** A style, and those that it is based on. */
  #inherited(id: string | undefined): XmlElement[] {
    const chain: XmlElement[] = [];
    for (let next = id; next !== undefined && chain.length < MAX_INHERITED; next = chain.at(-1)?.value('basedOn')) {
      const style = this.#styles.get(next);
      if (!style) break;
      chain.push(style);
    }
    return chain;
  }

  run(run: XmlElement, paragraph: XmlElement | undefined): Style {
    const sources = [
      run,
      ...this.#inherited(run.value('rPr', 'rStyle')),
      ...this.#inherited(paragraph?.value('pPr', 'pStyle')),
    ];
    const alignment = setting(sources, 'rPr', 'vertAlign')?.value();
    return {
      struck: isOn(setting(sources, 'rPr', 'strike')) || isOn(setting(sources, 'rPr', 'dstrike')),
      hidden: isOn(setting(sources, 'rPr', 'vanish')),
      script: alignment === 'superscript' ? 'super' : alignment === 'subscript' ? 'sub' : undefined,
      font: setting(sources, 'rPr', 'rFonts')?.attributes.ascii,
    };
  }

  /** Call it once for each paragraph, in order, since it counts the items of lists. */
  paragraph(paragraph: XmlElement): Paragraph {
    const styles = this.#inherited(paragraph.value('pPr', 'pStyle'));
    const sources = [paragraph, ...styles];
    const outline = Number(setting(sources, 'pPr', 'outlineLvl')?.value()) + 1;
    const named = Number(/^heading (\d)$/i.exec(styles[0]?.value('name') ?? '')?.[1]);
    const heading = (outline <= LEVELS ? outline : named) || undefined;
    const list = this.#lists.get(setting(sources, 'pPr', 'numPr', 'numId')?.value());
    // A paragraph that is deleted has already lost its number.
    if (!list || paragraph.child('pPr', 'rPr')?.children('del', 'moveFrom').length) return { heading };
    const byStyle = styles.map(({ attributes }) => list.styles.indexOf(attributes.styleId)).find((at) => at >= 0);
    const level = Number(
      paragraph.value('pPr', 'numPr', 'ilvl') ?? byStyle ?? setting(styles, 'pPr', 'numPr', 'ilvl')?.value() ?? 0,
    );
    const label = list.counter.next(list.levels, level, list.restarts[level]);
    list.restarts[level] = undefined;
    return { heading, label, level };
  }
}
