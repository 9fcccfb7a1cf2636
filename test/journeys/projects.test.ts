// Choosing where a chat works: by /project, or on the card of open_project.
import { rmSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { bash, held, labelsOf } from './kit.ts';

const GROUP = { chat: -500, mention: true };
const open = (path) => call('open_project', { path });
const read = (path) => call('read_file', { path });
const write = (path) => call('write_file', { path, content: 'new' });

/** The home holds the repository ~/code/shop and the plain folder ~/code/blog. */
async function start(config) {
  const world = await InProcessWorld.start(config);
  for (const file of ['.git/HEAD', 'src/cart.js', 'test/cart.test.js']) world.write(`../code/shop/${file}`, file);
  world.write('../code/shop/AGENTS.md', 'Prices are in cents.');
  world.write('../code/blog/post.md', 'A post');
  return { world, say: async (text, who) => (await world.reply(text, who)).text };
}

function askIn(world, who, ...steps) {
  const task = world.task(...steps);
  world.telegram.say(task.words, who);
  return task;
}

describe('/project', () => {
  test('moves this chat with no card, past /new and a restart, until /project off', async () => {
    const { world, say } = await start({ defaults: { workspace: undefined } });
    expect(await say('/project')).toContain('No project.');
    await world.turn();
    await say('/new');
    expect(await say('/project ~/code/shop')).toBe('Project: shop\n~/code/shop');
    await say('/new');
    await world.restart('SIGTERM');
    const task = await world.turn(read('src/cart.js'));
    expect(task.results).toMatchObject([{ failed: false }]);
    expect(userText(task.requests[0])).toContain('Prices are in cents.');
    expect((await say('/sessions')).split('\n\n').map((line) => line.match(/📁 \w+/)?.[0])).toEqual([
      '📁 shop',
      undefined,
    ]);
    expect(await say('/project', GROUP)).toContain('No project.');

    expect(await say('/project off')).toContain('No project.');
    await say('/new');
    expect(await say('/project')).toMatch(/^No project\..*shop · ~\/code\/shop/s);
  });

  test('takes paths and names as people type them', async () => {
    const { world, say } = await start({ projects: { Diary: '~/code/blog' } });
    world.write('../My 资料/a.txt', '');
    symlinkSync(world.path('../code/shop'), world.path('../link'));
    for (const [typed, folder] of [
      ['～/code/shop/', '~/code/shop'],
      ['“~/My 资料”', '~/My 资料'],
      ['`~/code/shop/src/cart.js`', '~/code/shop'],
      ['~/My\\ 资料/a.txt', '~/My 资料'],
      ['~/link', '~/code/shop'],
      ['src', '~/code/shop/src'],
      ['DIARY', '~/code/blog'],
      ['ＳＨＯＰ', '~/code/shop'],
      ['set my 资料', '~/My 资料'],
      ['～／code／blog', '~/code/blog'],
      ['../shop', '~/code/shop'],
      ['project/', '~/project'],
    ])
      expect((await say(`/project ${typed}`)).split('\n')[1], typed).toBe(folder);
    expect(await say('/project off')).toContain('the default working folder');
  });

  test('says why it cannot move, and stays', async () => {
    const { world, say } = await start({ projects: { shop: '~/code/shop', keys: '~/.ssh', old: '~/gone' } });
    world.write('../.ssh/id_rsa', '');
    for (const [typed, answer] of [
      ['shpo', 'Did you mean shop?'],
      ['~/nowhere', 'There is no folder at ~/nowhere.'],
      ['old', 'There is no folder at ~/gone.'],
      [`/${'x'.repeat(300)}`, 'There is no folder at'],
      ['keys', 'is protected'],
      ['~/.nodgate', 'is protected'],
      ['~/code/shop/.git/HEAD', 'is protected'],
      ['~', 'too much to be a project'],
      ['/', 'too much to be a project'],
      ['#0123456789', 'no longer in the list'],
    ])
      expect(await say(`/project ${typed}`), typed).toContain(answer);
    expect(await say('/project')).toMatch(/^Project: project.*~\/gone \(missing\)/s);
  });

  test('its buttons carry long paths, tell equal names apart, and leave out folders that have gone', async () => {
    const { world, say } = await start();
    const long = `~/${'很长的文件夹名称'.repeat(4)}/客户/shop`;
    world.write(`..${long.slice(1)}/a`, '');
    for (const path of [long, '~/code/shop', '~/code/blog']) await say(`/project ${path}`);
    const list = await world.reply('/project');
    expect(labelsOf(list)).toEqual(['✓ blog', 'code/shop', '客户/shop', 'project']);
    const ambiguous = await world.reply('/project shop');
    expect(labelsOf(ambiguous)).toEqual(['code/shop', '客户/shop']);
    world.telegram.press(ambiguous, '客户/shop');
    await world.telegram.sees(`Project: shop\n${long}`);

    rmSync(world.path('../code/shop'), { recursive: true });
    world.telegram.press(list, 'code/shop');
    await world.telegram.sees('There is no folder at ~/code/shop');
    expect(labelsOf(await world.reply('/project'))).toEqual(['✓ shop', 'blog', 'project']);
    expect(await say('/project shop')).toContain(long);
  });

  test('a folder that was added read-only stays so, and the reply says how to change that', async () => {
    const { world, say } = await start({ defaults: { mode: 'auto-edit' } });
    await say('/folder add ~/code/blog read-only');
    expect(await say('/project ~/code/blog')).toContain('until /folder remove .');
    expect((await world.turn(write('a'))).results[0].text).toContain('read-only');
    await say('/folder remove .');
    await world.turn(write('a'));
    expect(world.read('../code/blog/a')).toBe('new');
  });

  test('stops a task that was written for the previous folder', async () => {
    const { world, say } = await start({ defaults: { mode: 'full-auto' } });
    const step = held(bash('rm post.md'));
    world.ask(step);
    await step.reached();
    expect(await say('/project ~/project')).not.toContain('stopped');
    expect(await say('/project ~/code/blog')).toContain('was stopped');
    step.release();
    await say('/mode ask');
    world.ask(bash('touch a'));
    await world.card('touch a');
    expect(await say('/project ~/code/shop')).toContain('was stopped');
    await world.turn();
    expect(world.cards).toEqual([]);
    expect(world.read('../code/blog/post.md')).toBe('A post');
  });

  test('leaves behind the old folder, an allowed command and /verify, but not Always allow', async () => {
    const { world, say } = await start();
    const first = world.ask(bash('touch a'), write('b'));
    world.telegram.press(await world.card('touch a'), 'Allow touch');
    world.telegram.press(await world.card('new'), 'Always allow');
    await world.telegram.sees(first.answer);
    await say('/verify touch verified');
    expect(await say('/project ~/code/blog')).toContain('touch verified was for the previous project');

    const second = world.ask(write('b'), bash('touch a'), read('~/project/b'));
    world.telegram.press(await world.card('touch a'), 'Deny');
    world.telegram.press(await world.card('~/project/b'), 'Deny');
    await world.telegram.sees(second.answer);
    expect(['a', 'b', 'verified'].map((name) => world.read(`../code/blog/${name}`))).toEqual([
      undefined,
      'new',
      undefined,
    ]);
  });
});

describe('open_project', () => {
  test('one card moves the chat: the rest of the reply runs there, and the next request has its instructions and memory', async () => {
    const { world, say } = await start({ defaults: { mode: 'full-auto' } });
    await say('/project ~/code/shop');
    await world.turn(call('update_project_memory', { action: 'add', content: 'Deploy on Fridays.' }));
    for (const command of ['/project off', '/new']) await say(command);

    const task = world.ask([open('Shop'), write('a.txt')], [open('~/code/shop'), open('~/code/shop/src')]);
    const card = await world.card('Work in this project');
    expect(card.text).toContain('~/code/shop');
    world.telegram.press(card, 'Approve');
    await world.telegram.sees(task.answer);
    expect(task.results.map(({ failed }) => failed)).toEqual([false, false, false, false]);
    expect([world.read('a.txt'), world.read('../code/shop/a.txt')]).toEqual([undefined, 'new']);
    for (const text of ['Prices are in cents.', 'Deploy on Fridays.']) {
      expect(userText(task.requests[0])).not.toContain(text);
      expect(userText(task.requests[1])).toContain(text);
    }
    await say('/new');
    expect(await say('/project')).toMatch(/^Project: shop\n~\/code\/shop\n/);
  });

  test('a denial, an unknown name and a protected folder move nothing', async () => {
    const { world, say } = await start({ projects: { diary: '~/code/blog' } });
    const task = world.ask(open('journal'), open('~/.nodgate'), open('diary'));
    world.telegram.press(await world.card('~/code/blog'), 'Deny');
    await world.telegram.sees(task.answer);
    expect(task.results.map(({ text }) => text)).toEqual(
      ['Known: "diary"', 'is protected', 'denied'].map((text) => expect.stringContaining(text)),
    );
    expect(await say('/project')).toMatch(/^Project: project/);
  });

  test('a card that is approved after /switch moves its own session, and not the one in front', async () => {
    const { world, say } = await start();
    const other = await world.turn();
    await say('/new');
    const task = world.ask(open('~/code/shop'), read('src/cart.js'));
    const card = await world.card('Work in this project');
    await say(`/switch ${other.words}`);
    world.telegram.press(card, 'Approve');
    await world.telegram.sees(task.answer);
    expect(task.results[1].failed).toBe(false);
    expect(await say('/project')).toMatch(/^Project: project/);
  });
});

test("a group is not told of the owner's other projects, and a guest's session cannot move", async () => {
  const { world, say } = await start({
    projects: { diary: '~/code/blog' },
    channels: { telegram: { guests: [2002] } },
  });
  for (const command of ['/project', '/project diar']) {
    expect(JSON.stringify(await world.reply(command, GROUP))).not.toMatch(/diary|blog/);
  }
  const owners = askIn(world, GROUP, open('journal'));
  await world.telegram.sees(owners.answer);
  expect(owners.results[0].text).toMatch(/^No project is named "journal"\. Give a path/);

  const guests = askIn(world, { ...GROUP, from: 2002 }, open('diary'));
  await world.telegram.sees(guests.answer);
  expect(guests.results[0].text).toContain('A guest has spoken');
  expect(await say('/project diary', GROUP)).toContain('A guest has spoken');
  expect(await say('/project', { ...GROUP, from: 2002 })).toBe('Only an owner can do that.');
});

test('a read out of scope offers its repository, but not a home that is kept in git', async () => {
  const { world } = await start();
  world.write('../.git/HEAD', '');
  const files = ['shop/src/cart.js', 'shop/test/cart.test.js', 'shop/AGENTS.md', 'blog/post.md'];
  const task = world.ask(...files.map((file) => read(`~/code/${file}`)));
  for (const folder of ['shop', 'blog']) {
    world.telegram.press(await world.card(`~/code/${folder} is read unasked`), 'Allow this folder');
  }
  await world.telegram.sees(task.answer);
  expect(task.results.map(({ failed }) => failed)).toEqual([false, false, false, false]);
});
