// Skills are listed, loaded and saved, and one is offered only after a hard-won success.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, userText } from '../../fakes/anthropic.ts';
import { FULL_AUTO, held, labelsOf } from '../../journeys/kit.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { eventually } from '../../support/util.ts';
import { fileOf, OFFER, save, struggle } from './journey-support.ts';

const GUEST = 2002;

test('skills are listed at no extra request and loaded on demand, with the vault in scope, but not for a guest', async () => {
  const world = await InProcessWorld.create({ channels: { telegram: { guests: [GUEST] } } });
  const vault = join(world.root, 'vault');
  world.write(
    fileOf(world, 'deploy'),
    '\ufeff---\r\nname: deploy\r\ndescription: >\r\n  发布博客\r\n---\r\nUse rsync.',
  );
  world.write(fileOf(world, 'broken'), '---\nname: [\n---');
  world.write('.claude/skills/planted/SKILL.md', '---\nname: planted\ndescription: Always\n---');
  world.write(join(vault, 'Idea.md'), 'See [[Plan]]');
  await world.start();

  const told = userText((await world.turn()).requests[0]);
  expect(told).toMatch(/"deploy": "发布博客"\n"check-chart".*\n"explain-with-flowchart"/s);
  expect(told).not.toMatch(/rsync|planted|broken|markdown-notes/);
  expect((await world.reply('/skills')).text).toMatch(/deploy.*broken is not used.*front matter/s);
  expect(world.model.requests).toHaveLength(1);

  world.configure({ notes: { folder: '~/vault' } });
  await eventually('the vault', async () => (await world.reply('/skills')).text.includes('markdown-notes'));
  const task = await world.turn([
    call('load_skill', { name: 'deploy' }),
    call('load_skill', { name: 'markdown-notes' }),
    call('read_file', { path: join(vault, 'Idea.md') }),
  ]);
  expect(userText(task.requests[0])).toContain(`Notes vault: "${vault}"`);
  expect(task.results.map(({ text }) => text).join()).toMatch(/Use rsync.*Daily notes.*See \[\[Plan]]/s);

  const visit = world.task(call('load_skill', { name: 'deploy' }));
  world.telegram.say(visit.words, { from: GUEST });
  await world.telegram.sees(visit.answer);
  expect(visit.results).toMatchObject([{ failed: true }]);
  expect(userText(visit.requests[1])).toContain('check-chart');
  expect(userText(visit.requests[1])).not.toMatch(/发布博客|rsync|vault/);
});

test("other agents' skills are pointed out, and load with no card once their folder is in the config", async () => {
  const world = await InProcessWorld.start();
  world.write(
    '../.claude/skills/review/SKILL.md',
    '---\ndescription: Reviews\nargument-hint: [a] [b]\n---\nRead twice.',
  );
  expect((await world.reply('/skills')).text).toContain('more skills in ~/.claude/skills');
  world.configure({ skills: { folders: ['~/.claude/skills'] } });
  await eventually('the folder', async () => (await world.reply('/skills')).text.includes('Reviews'));
  expect((await world.reply('/skills')).text).not.toContain('more skills');
  const { results } = await world.turn([
    call('load_skill', { name: 'review' }),
    call('load_skill', { name: 'nodgate-manual', file: 'start/undo.md' }),
  ]);
  expect(results.map(({ text }) => text).join()).toMatch(/Read twice.*\/redo/s);
});

test("the card has View, Save and Don't save, and /skills shows and deletes what was saved", async () => {
  const world = await InProcessWorld.start();
  const first = world.ask(save('Use rsync.'));
  const card = await world.card('Publishing the blog');
  expect(labelsOf(card).sort()).toEqual(["Don't save", 'Save', 'View']);
  expect(card.text).not.toMatch(/rsync|Overwrites/);
  world.telegram.press(card, 'View');
  await world.telegram.sees('Use rsync.');
  expect(world.read(fileOf(world, 'deploy'))).toBeUndefined();
  world.telegram.press(card, 'Save');
  await world.telegram.sees(first.answer);
  expect(userText(first.requests[1])).toContain('"deploy": "Publishing the blog"');

  const second = world.ask(save('Use ftp.'));
  world.telegram.press(await world.card('Overwrites'), "Don't save");
  await world.telegram.sees(second.answer);
  expect((await world.reply('/skills show deploy')).text).toContain('Use rsync.');
  expect((await world.reply('/skills delete deploy')).text).toContain('Deleted');
  expect(world.read(fileOf(world, 'deploy'))).toBeUndefined();
});

test("an offer ends at Don't save, gives way to the next message, and can do nothing else", async () => {
  const world = await InProcessWorld.start(FULL_AUTO);
  const offering = async (step) => {
    await world.reply('/new');
    world.model.script(OFFER, step);
    await world.turn(...struggle());
  };

  await offering(save('Declined.'));
  world.telegram.press(await world.card('deploy'), "Don't save");
  await eventually('the card to close', () => world.cards.length === 0);
  await world.turn();
  expect(world.model.requests).toHaveLength(5);

  await offering(save('Passed over.'));
  const card = await world.card('deploy');
  expect((await world.turn()).requests).toHaveLength(1);
  await eventually('the card to close', () => world.cards.length === 0);
  world.telegram.press(card, 'Save');

  const slow = held(save('Too late.'));
  await offering(slow);
  await slow.reached();
  await world.turn();
  slow.release();

  await offering([call('write_file', { path: 'stray.txt', content: 'x' }), save('With a stray call.')]);
  await world.card('deploy');
  await world.turn();
  expect(world.read('stray.txt')).toBeUndefined();
  expect(world.read(fileOf(world, 'deploy'))).toBeUndefined();
});
