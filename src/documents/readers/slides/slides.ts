import { sign } from '../office/story.ts';

export interface Slide {
  text: string;
  notes: string;
  /** What its layout and master add to it, such as a logo or the word "Confidential". */
  template: string[];
  hidden?: boolean;
}

/** What a template adds is told only at the first slide that shows it. */
export function slidesText(slides: Slide[]): string {
  const told = new Set(['']);
  return slides
    .map(({ text, notes, template, hidden }, at) => {
      const added = template.filter((each) => !told.has(each) && told.add(each));
      const lines = [
        `[Slide ${at + 1} of ${slides.length}${hidden ? ', hidden' : ''}]`,
        text,
        ...added.map((each) => sign('On every slide of this design', each)),
        notes.trim() && sign('Speaker notes', notes),
      ];
      return `${lines.filter(Boolean).join('\n')}\n`;
    })
    .join('\n');
}
