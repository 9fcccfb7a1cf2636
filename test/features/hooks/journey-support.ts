import { join } from 'node:path';
import { expect } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { isAlive } from '../../support/processes.ts';
import { eventually } from '../../support/util.ts';

export const write = (path, content = 'x') => call('write_file', { path, content });
export const kept = (world, name) => world.read(join(world.home, 'hooks', name));
export const HANG = 'sleep 600 & echo $! >> pids; wait';

/** Waits for the hanging hook's child, and returns a wait for its death. */
export async function hanging(world) {
  const pid = Number(await eventually('the hook', () => kept(world, 'pids')));
  expect(isAlive(pid)).toBe(true);
  return () => eventually("the hook's child to die", () => !isAlive(pid));
}
