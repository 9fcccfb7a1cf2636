import { ownFile } from '../system/programs.ts';

/** In a file of its own, so that tests can put a fresh bundle of these programs in its place. */
export function hostFile(name: 'document-host' | 'picture-filter'): string {
  return ownFile(name);
}
