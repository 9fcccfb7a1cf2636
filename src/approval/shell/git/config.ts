import { dirname } from 'node:path';
import { expandHome } from '../../../system/paths.ts';
import { absolute } from '../disk.ts';
import { cachedReader } from './cached-reader.ts';

/** A setting by section and key, in lower case. The subsection is dropped: `diff.pdf.textconv` is `diff.textconv`. */
export type ConfigEntry = readonly [name: string, value: string];

const MAX_FILES = 16;
const LINE = /^(?:\[([\w-]+)(?:\.[\w.-]*|\s+"(?:\\.|[^"\\])*")?\]\s*)?(?:[#;].*|([a-z][\w-]*)\s*(?:=(.*))?)?$/is;

/** For each section that read-only commands use, the keys that name no program or file, and cause no fetch. */
const HARMLESS_KEYS = new Map(
  Object.entries({
    core: `repositoryformatversion filemode bare logallrefupdates ignorecase precomposeunicode symlinks autocrlf eol
      safecrlf quotepath longpaths abbrev whitespace commentchar editor sshcommand hookspath worktree excludesfile
      sparsecheckout sparsecheckoutcone untrackedcache preloadindex fscache compression sharedrepository`,
    diff: 'algorithm renames renamelimit colormoved context mnemonicprefix noprefix indentheuristic xfuncname tool',
    log: 'date decorate follow abbrevcommit',
    extensions: 'objectformat worktreeconfig refstorage relativeworktrees',
    gpg: 'format',
    blame: 'date',
    filter: '',
    pager: '',
    hook: '',
    mailmap: '',
  }).map(([section, keys]) => [section, keys.split(/\s+/)]),
);

export function isHarmless([name, value]: ConfigEntry): boolean {
  const [section = '', key = ''] = name.split('.');
  if (name === 'core.fsmonitor') return value === 'false';
  if (name === 'blame.ignorerevsfile') return value === '.git-blame-ignore-revs';
  if (name === 'status.submodulesummary') return false;
  // A partial clone fetches missing objects, and Git LFS runs its extensions from the user's own filter.
  if (/^remote\.(promisor|partialclonefilter)$|^lfs\.(path|clean|smudge)$/.test(name)) return false;
  return !checksSignatures(value.replaceAll('"', '')) && (HARMLESS_KEYS.get(section)?.includes(key) ?? true);
}

/** These format codes run gpg. */
export function checksSignatures(text: string): boolean {
  return /%[-+ ]?G|\(\*?signature|^[-*]*signature/.test(text);
}

const settingsIn = cachedReader((content) => parse(content.toString()));

/** The settings of config files and all that they may include. Throws on anything git might read differently. */
export function readSettings(paths: string[], home: string): ConfigEntry[] {
  const files = [...paths];
  const settings: ConfigEntry[] = [];
  for (const file of files) {
    for (const [name, value] of settingsIn(file) ?? []) {
      if (/^include(if)?\.path$/.test(name)) files.push(settingPath(value, dirname(file), home));
      else settings.push([name, value]);
    }
    if (files.length > MAX_FILES) throw new Error('Too many included files');
  }
  return settings;
}

export function settingPath(value: string, folder: string, home: string): string {
  const path = expandHome(value.replace(/^"([^"]*)"$/, '$1'), home);
  if (/["\\#;\t\uFFFD]|^[~%:]|^\/(proc|dev)\//.test(path)) throw new Error('Not a simple path');
  return absolute(path, folder);
}

function parse(text: string): ConfigEntry[] {
  let section = '';
  return text.split('\n').flatMap((raw): ConfigEntry[] => {
    const line = raw.trim();
    const match = LINE.exec(line);
    if (!match || line.endsWith('\\')) throw new Error('Not a simple line');
    const [, header, key, value = ''] = match;
    section = header ?? section;
    return key ? [[`${section}.${key}`.toLowerCase(), value.trim()]] : [];
  });
}
