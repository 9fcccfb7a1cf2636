import { createHash } from 'node:crypto';

/** Seeded chance. Each name has a stream of its own, so one part's draws do not shift another's. */
export function dice(seed, name) {
  let draws = 0;
  const next = () => createHash('sha256').update(`${seed} ${name} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (least, most) => least + Math.floor(next() * (most - least + 1));
  return { between, chance: (share) => next() < share, pick: (list) => list[between(0, list.length - 1)] };
}
