// Finds the skills on the disk. A file is read again only when it has changed.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { BUILT_IN_SKILLS, OWN_SKILLS } from '../../config/schema/skills.ts';
import type { Config } from '../../config/schema.ts';
import { caseless, size } from '../../i18n/format.ts';
import { Problem, textOf } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import { decodeText } from '../../system/encoding.ts';
import { errorCode, expandHome, isWithin, realPath } from '../../system/paths.ts';
import { stampOf } from '../../system/stamp.ts';
import { parseSkill, SKILL_FILE } from './format.ts';

const MAX_SKILL_BYTES = 256 * 1024;
/** An edit inside a skill does not change the folder that holds them all, so each skill is checked this often. */
const RECHECK_MS = 5000;

/** `own`: in the user's folder, which is the only one written to. `added`: in one that the config names. */
export type SkillOrigin = 'own' | 'added' | 'built-in';

export interface Skill {
  name: string;
  description: string;
  folder: string;
  origin: SkillOrigin;
}

export interface BrokenSkill extends Omit<Skill, 'description'> {
  fault: Text;
}

export interface SkillIndex {
  /** Of two with the same name, the earlier one counts. */
  skills: Skill[];
  broken: BrokenSkill[];
}

export interface SkillSource {
  root: string;
  origin: SkillOrigin;
}

/** The folders that hold skills, in order of precedence. */
export function skillSources(config: Config): SkillSource[] {
  return [
    { root: expandHome(OWN_SKILLS), origin: 'own' },
    ...config.skills.folders.map((folder): SkillSource => ({ root: expandHome(folder), origin: 'added' })),
    { root: BUILT_IN_SKILLS, origin: 'built-in' },
  ];
}

export function keyOf(name: string): string {
  return caseless(name).trim();
}

export function findByName<Entry extends { name: string }>(entries: Entry[], name: string): Entry | undefined {
  return entries.find((entry) => keyOf(entry.name) === keyOf(name));
}

/** The real path of one of a skill's files. Neither `..` nor a link leads out of its folder. */
export function fileIn(folder: string, file: string): string {
  const root = realPath(folder, folder);
  const path = realPath(file, root);
  if (isWithin(path, root)) return path;
  throw new Problem(t(`${file} leads out of the skill's folder.`, `${file} 指向了技能文件夹之外。`));
}

/** The text of the SKILL.md in a folder. */
export function readSkillFile(folder: string): string {
  const path = fileIn(folder, SKILL_FILE);
  const stats = statSync(path);
  const text = stats.isFile() && stats.size <= MAX_SKILL_BYTES ? decodeText(readFileSync(path)) : undefined;
  if (text !== undefined) return text;
  const maxSize = size(MAX_SKILL_BYTES);
  throw new Problem(
    t(`${SKILL_FILE} must be a text file of at most ${maxSize}.`, `${SKILL_FILE} 须是不超过 ${maxSize} 的文本文件。`),
  );
}

/** Of a linked folder, this removes the link alone. */
export function removeSkill(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true });
}

function readEntry(folder: string, origin: SkillOrigin): Skill | BrokenSkill {
  try {
    const { name, description } = parseSkill(readSkillFile(folder), basename(folder));
    return { name, description, folder, origin };
  } catch (error) {
    return { name: basename(folder), folder, origin, fault: textOf(error) };
  }
}

export class SkillLibrary {
  #cache = new Map<string, { stamp: string | undefined; entry: Skill | BrokenSkill }>();
  #last: { index: SkillIndex; stamp: string | undefined; at: number } | undefined;

  /** `sources` come in order of precedence. */
  constructor(private readonly sources: () => SkillSource[]) {}

  /** Cheap enough for every request. It returns the same object until the disk is read again. */
  recent(): SkillIndex {
    const last = this.#last;
    const isCurrent = last?.stamp && performance.now() - last.at < RECHECK_MS && last.stamp === this.#stamp();
    return isCurrent ? last.index : this.fresh();
  }

  fresh(): SkillIndex {
    const stamp = this.#stamp();
    const entries = this.sources().flatMap((source) => this.#entriesOf(source));
    const present = new Set(entries.map(({ folder }) => folder));
    for (const folder of this.#cache.keys()) if (!present.has(folder)) this.#cache.delete(folder);
    const index = {
      skills: entries.filter((entry) => 'description' in entry),
      broken: entries.filter((entry) => 'fault' in entry),
    };
    this.#last = { index, stamp, at: performance.now() };
    return index;
  }

  #stamp(): string | undefined {
    const roots = this.sources().map(({ root }) => root);
    const stamp = stampOf(roots);
    return stamp && JSON.stringify([roots, stamp]);
  }

  #entriesOf({ root, origin }: SkillSource): (Skill | BrokenSkill)[] {
    try {
      return readdirSync(root)
        .filter((name) => !name.startsWith('.') && existsSync(join(root, name, SKILL_FILE)))
        .sort()
        .map((name) => this.#entry(join(root, name), origin));
    } catch (error) {
      const reason = errorCode(error);
      if (reason === 'ENOENT' && origin === 'own') return [];
      const fault = t(`This folder cannot be read (${reason}).`, `无法读取这个文件夹（${reason}）。`);
      // Never `own`, or deleting it would delete every skill.
      return [{ name: basename(root), folder: root, origin: 'added', fault }];
    }
  }

  #entry(folder: string, origin: SkillOrigin): Skill | BrokenSkill {
    const stamp = stampOf([join(folder, SKILL_FILE)]);
    const known = this.#cache.get(folder);
    const entry = stamp && known?.stamp === stamp ? { ...known.entry, origin } : readEntry(folder, origin);
    this.#cache.set(folder, { stamp, entry });
    return entry;
  }
}
