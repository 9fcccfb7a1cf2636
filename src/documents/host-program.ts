import { ownFile } from '../system/programs.ts';

/** In a file of its own, so that tests can put a fresh bundle of the readers in its place. */
export function hostFile(): string {
  return ownFile('document-host');
}
