import { readFileSync } from 'node:fs';

/** A file in this folder. After a change to its source, save it again with `soffice --convert-to`. */
export const sample = (name) => readFileSync(new URL(name, import.meta.url));

/** The `.rels` file of a docx or pptx, from pairs of a type and a target. A link's id is its type, unless a third is given. */
export const links = (pairs) =>
  `<Relationships>${pairs.map(([type, target, id = type]) => `<Relationship Id="${id}" Type="x/${type}" Target="${target}"/>`).join('')}</Relationships>`;
