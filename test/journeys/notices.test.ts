// Notices to group robots: of finished tasks, from the agent, and from scripts.
import { describe, expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { FakeRobot } from '../fakes/robots.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { eventually } from '../support/util.ts';

const textsOf = (robot) => robot.messages.map(({ text }) => text);

async function withRobot(settings = {}) {
  const robot = await FakeRobot.start('wecom');
  return { robot, world: await InProcessWorld.create({ notify: { ...settings, targets: { team: robot.target } } }) };
}

describe('of finished tasks', () => {
  test('each choice of `when` reports the turns that it names', async () => {
    const { world, robot } = await withRobot();
    await world.start();
    const choices = {
      never: { when: 'never' },
      short: { when: 'long', afterSeconds: 600 },
      long: { when: 'long', afterSeconds: 0 },
      failure: { when: 'failure' },
      always: { when: 'always' },
    };
    for (const [name, choice] of Object.entries(choices)) {
      world.configure({ notify: choice });
      world.model.script(`${name} works`, 'Fine.');
      await world.reply(`${name} works`);
      world.model.script(`${name} fails`, { blocks: [], stop: 'refusal' });
      await world.reply(`${name} fails`);
    }
    await robot.sees('always fails');

    expect(textsOf(robot).map((text) => text.split('\n')[0].trim())).toEqual([
      '✅ Done · long works',
      '❌ Failed · long fails',
      '❌ Failed · failure fails',
      '✅ Done · always works',
      '❌ Failed · always fails',
    ]);
  });

  test('by default a notice holds no answer, and the answer says which groups were told', async () => {
    const robot = await FakeRobot.start('wecom');
    const { includeAnswer: _, ...team } = robot.target;
    const world = await InProcessWorld.start({ notify: { when: 'always', targets: { team } } });
    world.model.script('What is my salary?', 'It is 4242.');
    const answer = await world.reply('What is my salary?');
    expect(answer.text).toBe('It is 4242.\n\n📣 Notice to team, without the answer.');
    expect((await robot.sees('salary')).text).toMatch(/^✅ Done · What is my salary\?\s+\S+ \S*s · \S*\$[\d.]+$/);

    world.configure({ notify: { targets: { team: { includeAnswer: true } } } });
    world.model.script('写一篇长文', '很长。'.repeat(5000));
    expect((await world.reply('写一篇长文')).text).toMatch(/完整回复见文件。\s+📣 群通知：team（含回复开头）$/);

    world.configure({ notify: { when: 'long' } });
    world.model.script('再来一个', '好了。');
    await world.telegram.sees('完整回复');
    world.telegram.say('再来一个');
    expect((await world.telegram.sees('好了。')).text).toBe('好了。');
  });

  test('every target gets one, signed, short and mentioning nobody, unless it leaves out the answer or the chat', async () => {
    const feishu = await FakeRobot.start('feishu', { secret: 'feishu-secret', keyword: '构建' });
    const dingtalk = await FakeRobot.start('dingtalk', { secret: 'SECdingtalk-secret' });
    const [brief, elsewhere] = [await FakeRobot.start('wecom'), await FakeRobot.start('wecom')];
    const targets = {
      feishu: feishu.target,
      dingtalk: dingtalk.target,
      brief: { ...brief.target, includeAnswer: false, chats: ['telegram:1001'] },
      elsewhere: { ...elsewhere.target, chats: ['terminal'] },
    };
    const world = await InProcessWorld.start({ notify: { when: 'always', targets } });
    world.model.script('部署一下', `**部署完成** <at user_id="all">所有人</at> @all <@all>\n\n${'细节。'.repeat(900)}`);
    await world.reply('部署一下');

    for (const robot of [feishu, dingtalk]) {
      const { text, mentions } = await robot.sees('部署完成');
      expect(text).toMatch(/✅ 已完成 · 部署一下.*秒.*\$/s);
      expect(text.length).toBeLessThan(500);
      expect(mentions).toEqual([]);
    }
    expect((await brief.sees('已完成')).text).not.toContain('部署完成');
    expect(elsewhere.attempts).toEqual([]);
    expect(world.telegram.messages).toHaveLength(1);
  });

  test('a failure says why, whether the model could not answer or declined', async () => {
    const { world, robot } = await withRobot({ when: 'failure' });
    await world.start();
    world.model.intercept = () => ({ status: 402, message: 'billing' });
    await world.reply('first');
    expect((await robot.sees('first')).text).toMatch(/^⏸ Paused.*out of credit/s);
    await world.reply('/stop');

    world.model.intercept = () => undefined;
    world.model.script('second', { blocks: [], stop: 'refusal' });
    await world.reply('second');
    expect((await robot.sees('second')).text).toContain('declined');
  });

  test('an error under HTTP 200 is no delivery: the notice is retried or reported, and the task is not run again', async () => {
    const { world, robot } = await withRobot({ when: 'always' });
    await world.start();
    robot.intercept = () => ({ code: -1 });
    const task = await world.turn();
    await eventually('the refusal', () => world.log.includes('not sent'));
    expect((await world.reply('/status')).text).toMatch(/1 held for .*team.*busy/);
    robot.intercept = () => undefined;
    await robot.sees(task.answer);

    robot.intercept = () => ({ code: 93000 });
    await world.turn();
    expect((await world.telegram.sees('notice to team could not be delivered')).text).toContain('webhook');
    expect((await world.reply('/status')).text).toMatch(/1 undelivered to .*team/);
    expect(robot.messages).toHaveLength(1);
    expect(world.model.requests).toHaveLength(2);
  });
});

test('send_notification is found with find_tools, and its card shows the text that is then posted', async () => {
  const { world, robot } = await withRobot();
  await world.start();
  const text = 'v2 is out: a_b *c*';
  const task = world.ask(
    call('find_tools', { query: '发群通知' }),
    call('send_notification', { target: 'nobody', text }),
    call('send_notification', {}),
    call('no_such_tool'),
    call('send_notification', { text }),
  );
  const card = await world.card(text);
  expect(card.text).toContain('team');
  expect(card.text).not.toContain('call_tool');
  expect(robot.attempts).toEqual([]);
  world.telegram.press(card, 'Approve');
  await world.telegram.sees(task.answer);

  expect((await robot.sees('v2')).text).toBe(text);
  expect(task.results.map((result) => result.text)).toEqual(
    ['"name":"send_notification"', 'There are: team', 'Schema', 'find_tools', 'team'].map((part) =>
      expect.stringContaining(part),
    ),
  );
  expect(userText(task.requests[0])).toContain('"team"');
  expect(task.requests.at(-1).tools).toEqual(task.requests[0].tools);
});
