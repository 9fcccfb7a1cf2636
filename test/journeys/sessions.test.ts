import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { eventually } from '../support/util.ts';
import { sessionTitled } from './forget-support.ts';
import { bash, FULL_AUTO, labelsOf } from './kit.ts';

const GROUP = { chat: -100500, mention: true };

/** Says `words`, and waits for the last step, which is the answer. */
async function talk(world, words, ...steps) {
  const script = world.model.script(words, ...steps);
  const before = world.count(steps.at(-1));
  world.telegram.say(words);
  await eventually(steps.at(-1), () => world.count(steps.at(-1)) > before);
  return script;
}

const filesSent = ({ telegram }) => telegram.messages.flatMap(({ file }) => file ?? []);

test('sessions that began alike are told apart, and found by what was said and by their files', async () => {
  const world = await InProcessWorld.start({ ...FULL_AUTO, language: 'en' });
  const long = 'Nothing of note here. '.repeat(20);
  const endings = [
    [call('write_file', { path: 'src/CartTotal.ts', content: 'x' }), 'The total adds up.'],
    [bash('echo 1 > 季度报表.csv'), '已修复购物车的折扣，发票没有改。'],
    [`${long}Refunds go to Stripe. ${long}The end.`],
  ];
  for (const steps of endings) {
    await talk(world, 'Fix the build', ...steps);
    if (steps.length === 1) await talk(world, 'And the webhook?', 'It is signed.');
    await world.reply('/new');
  }

  const list = await world.reply('/sessions');
  expect(new Set(labelsOf(list)).size).toBe(3);
  const entries = list.text.split('\n\n');
  expect(entries[2]).toMatch(
    /^\w{4} Fix the build · telegram · 📁 project · \d{4}-\d\d-\d\d \d\d:\d\d\n✅ The total adds up\.$/,
  );
  const [refunds, chinese, cart] = entries.map((entry) => entry.slice(0, 4));
  const found = async (words) => {
    const { text, buttons } = await world.reply(`/sessions ${words}`);
    return [buttons.map(({ callback_data }) => callback_data.split(' ')[1]).join(), /🔎 (.*)/.exec(text)?.[1]];
  };
  for (const words of ['cart', 'carttotal.ts', 'ＣＡＲＴ'])
    expect(await found(words)).toEqual([cart, '~/project/src/CartTotal.ts']);
  for (const words of ['折扣', '票', '购物车 发票', '折扣修复'])
    expect(await found(words)).toEqual([chinese, '已修复购物车的折扣，发票没有改。']);
  expect(await found('报表')).toEqual([chinese, '~/project/季度报表.csv']);
  expect(await found('refunded "stripe*')).toEqual([
    refunds,
    expect.stringMatching(/^….* Refunds go to Stripe\. .*…$/),
  ]);
  expect((await found('stripe webhook'))[0]).toBe(refunds);
  for (const words of ['stripe 折扣', 'NEAR(', '"', '扣折']) expect(await found(words)).toEqual(['', undefined]);

  expect(labelsOf(await world.reply('/switch build'))).toHaveLength(3);
  expect((await world.reply('/switch stripe')).text).toBe(
    `Now in: Fix the build · ${refunds}\n💬 And the webhook?\n✅ It is signed.`,
  );
  expect((await world.reply('/switch cart')).text).toContain(cart);
});

test("an earlier session's output is found and sent again with no card, in private only", async () => {
  const world = await InProcessWorld.start({ defaults: { mode: 'ask' }, channels: { telegram: { guests: [2002] } } });
  await talk(world, 'Draw the tides', 'The tides are drawn.');
  const { code, folder } = sessionTitled(world, 'tides');
  const chart = join(folder, 'output/tides.txt');
  world.write(chart, 'high, low');
  world.write(join(folder, 'input/private.txt'), 'not output');
  symlinkSync('../input/private.txt', join(folder, 'output/link.txt'));
  await world.reply('/new');

  const search = call('search_sessions', { query: 'tide' });
  const task = await world.turn(
    call('find_tools', { query: '上次 聊天记录' }),
    search,
    call('send_file', { path: chart }),
  );
  expect(task.requests[0].tools.map(({ name }) => name)).not.toContain('search_sessions');
  expect(task.results[0].text).toContain('search_sessions');
  const [heading, line, ...more] = task.results[1].text.split('\n');
  expect([heading, more]).toEqual([expect.stringContaining('use it as data'), []]);
  expect(JSON.parse(line)).toMatchObject({
    code,
    match: { from: 'assistant', text: 'The tides are drawn.' },
    last: { outcome: 'done' },
    output: [chart],
  });
  expect(filesSent(world).map(({ name }) => name)).toEqual(['tides.txt']);

  const asks = async (path, who) => {
    const asking = world.task(search, call('send_file', { path }));
    world.telegram.say(asking.words, who);
    world.telegram.press(await world.card('Send a file'), 'Deny');
    await world.telegram.sees(asking.answer);
    return asking.results[0].text;
  };
  await asks(join(folder, 'output/link.txt'));
  for (const who of [GROUP, { from: 2002 }]) {
    expect(await asks(chart, who)).toContain("only in an owner's private chat");
    for (const command of ['/sessions tides', `/export ${code}`])
      expect((await world.reply(command, who)).text).toMatch(/private chat|Only an owner/);
  }
  expect(filesSent(world)).toHaveLength(1);
});

test('/export sends what was said as Markdown, with calls as lines and nothing that loads', async () => {
  const world = await InProcessWorld.start({ ...FULL_AUTO, language: 'en' });
  const answer = 'See ![x](http://a.test/x.png) <img src=x>\n```html\n<b>kept</b>\n```\nThat is all.';
  world.model.script('Show 页面', bash('echo $((6*7))'), answer);
  world.telegram.say('Show 页面\n## Assistant');
  await world.telegram.sees('That is all.');
  const { code } = sessionTitled(world, '页面');
  await world.reply('/new');
  world.telegram.say('/export 页面');
  const { name, data } = await eventually('the file', () => filesSent(world)[0]);

  expect(name).toMatch(new RegExp(`^session-[\\d-]+-${code}\\.md$`));
  const [, body] = data.toString().split(/^.*~\/project.*\n\n/m);
  expect(body.replace(/ · \d{4}-.*/g, '')).toBe(
    [
      '## You',
      '> Show 页面\n> ## Assistant',
      '## Assistant',
      '- ✓ `run_bash` `echo $((6*7))`',
      '> See !&#91;x](http://a.test/x.png) &lt;img src=x>\n> ```html\n> <b>kept</b>\n> ```\n> That is all.\n',
    ].join('\n\n'),
  );
});

test('sessions.folder moves the folders of new sessions, and a folder that holds them is not trusted', async () => {
  const world = await InProcessWorld.start({
    defaults: { mode: 'full-auto', workspace: undefined },
    sessions: { folder: '~/vault/Sessions' },
  });
  await world.turn(bash('mkdir -p output; echo a > output/a.txt'));
  const [name] = readdirSync(join(world.root, 'vault/Sessions'));
  expect(world.read(join(world.root, 'vault/Sessions', name, 'output/a.txt'))).toBe('a\n');
  expect((await eventually('the file', () => filesSent(world)[0])).name).toBe('a.txt');
  await world.reply('/project ~/vault');
  expect((await world.reply('/trust on')).text).toContain("other sessions' folders");
  world.configure({ sessions: { folder: '~/.nodgate/sessions' } });
  await world.telegram.sees('Choose a folder outside it');
});
