import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Database } from '../../src/store/database.ts';
import { call } from '../fakes/anthropic.ts';
import { FULL_AUTO } from './kit.ts';

export function databaseOf({ home }) {
  const db = new Database(join(home, 'nodgate.db'));
  onTestFinished(() => db.close());
  return db;
}

export async function schedule(world, { words }) {
  const asking = world.ask(call('manage_schedule', { action: 'create', name: 'Nightly', every: '1d', task: words }));
  world.telegram.press(await world.card('Nightly'), 'Approve');
  await world.telegram.sees(asking.answer);
}

export async function formTeam(world) {
  const first = world.task();
  await world.reply(`/team ann, bob: ${first.words}`);
  await world.telegram.sees(first.answer);
}

export const TEAM = { ...FULL_AUTO, agents: { ann: { persona: 'You draft.' }, bob: { persona: 'You check.' } } };
