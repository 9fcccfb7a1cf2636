import { join } from 'node:path';
import { call } from '../../fakes/anthropic.ts';

export const OFFER = 'That task took several tries';

export const fileOf = (world, name) => join(world.root, 'Nodgate/Skills', name, 'SKILL.md');
export const save = (body) => call('save_skill', { name: 'deploy', description: 'Publishing the blog', body });

/** Eight calls, of which `failures` fail. */
export function struggle(failures = 2) {
  const calls = Array.from({ length: 8 }, (_, index) =>
    index < failures ? call('read_file', { path: `missing-${index}` }) : call('find_files', { pattern: `*.${index}` }),
  );
  return [calls.slice(0, 4), calls.slice(4)];
}
