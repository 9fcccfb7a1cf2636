// What is at a path, as a checkpoint records it. It is stored as JSON. Pure.

/** A `mode` is missing where it was not recorded. */
export type FileState =
  /** Unless the content is `held`, it can be recognised by its `version` but not restored. */
  | { kind: 'file'; version: string; held: boolean; mode?: number }
  | { kind: 'link'; target: string }
  | { kind: 'folder'; mode?: number }
  /** A folder whose content is not recorded. The `version` of a `big` one differs when anything in it has changed. */
  | { kind: 'skipped'; why: 'rebuildable' | 'git' | 'big'; version?: string };

/** `undefined` means that nothing is at the path. */
export interface Change {
  path: string;
  before: FileState | undefined;
  after: FileState | undefined;
}

export function isSameState(a: FileState | undefined, b: FileState | undefined): boolean {
  const fields = (state: FileState | undefined): Partial<Record<'kind' | 'version' | 'target' | 'mode', unknown>> =>
    state ?? {};
  const [one, other] = [fields(a), fields(b)];
  const sameMode = one.mode === other.mode || one.mode === undefined || other.mode === undefined;
  return one.kind === other.kind && one.version === other.version && one.target === other.target && sameMode;
}

/** Whether it has content that no checkpoint holds, and that cannot simply be built again. */
export function isTooBig(state: FileState | undefined): boolean {
  return state?.kind === 'file' ? !state.held : state?.kind === 'skipped' && state.why === 'big';
}

/** Whether a person would count it as a changed file. */
export function isFileChange({ before, after }: Change): boolean {
  return [before, after].some((state) => state?.kind === 'file' || state?.kind === 'link');
}
