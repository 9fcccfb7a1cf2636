import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { filesHolding } from '../journeys/forget-support.ts';
import { bash, FULL_AUTO } from '../journeys/kit.ts';
import { World } from '../support/gateway.ts';
import { isAlive } from '../support/processes.ts';
import { crashThroughout } from './rounds.ts';

// Each wait within them has a deadline of its own.
const LONG = { timeout: 0 };

test('a task is undone and redone exactly', LONG, async () => {
  const world = await World.create(FULL_AUTO);
  const contents = () => readdirSync(world.project).map((name) => [name, world.read(name)]);
  await crashThroughout(world, async (round) => {
    for (const name of ['a', 'b', 'c', 'd']) world.write(name, 'mine\n');
    const before = contents();
    await round.arm();
    const edits = ['c', 'd'].map((path) => ({ path, old_text: 'mine', new_text: 'edited' }));
    await round.turn([bash(`echo ${round.commit} | tee a e; rm b`), call('edit_files', { edits })]);
    const after = contents();
    expect(after).not.toEqual(before);

    await round.command('/undo', /Undone/);
    expect(contents()).toEqual(before);
    await round.command('/redo', /Redone/);
    expect(contents()).toEqual(after);
    const heard = userText((await round.turn()).requests.at(-1));
    expect(heard.match(/\w+did the file changes/g)).toEqual(['undid the file changes', 'redid the file changes']);
    for (const report of [/Undone/, /Redone/]) round.expectToldOnce(report);
  });
});

test('a forgotten session is erased, and its job is ended', LONG, async () => {
  const world = await World.create(FULL_AUTO);
  await crashThroughout(world, async (round) => {
    const command = 'echo $$ > ../pid; echo zebrafish; exec sleep 600';
    world.write('../pid', '');
    await round.turn([
      call('write_file', { path: 'a', content: `zebrafish ${round.commit}` }),
      bash('echo zebrafish >> a'),
      call('run_bash', { command, background: true }),
    ]);
    const pid = await round.until('the job', () => Number(world.read('../pid')));
    expect(filesHolding(world.home, 'zebrafish')).not.toEqual([]);
    await round.arm();

    const question = await round.command('/forget', /Delete session/);
    world.telegram.press(question, 'Delete');
    await round.sees(/is deleted/);
    expect([filesHolding(world.home, 'zebrafish'), isAlive(pid)]).toEqual([[], false]);
    await round.settle();
    round.expectToldOnce(/is deleted/);
  });
});
