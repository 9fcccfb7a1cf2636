import { expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { eventually } from '../support/util.ts';

const bash = (command) => call('run_bash', { command });

/** Waits for a reply by its content, since a change of rules is also announced. */
async function say(world, text, wanted) {
  const { id } = world.telegram.say(text);
  await eventually(wanted, () => world.telegram.messages.some((each) => each.id > id && each.text.includes(wanted)));
}

test('/rules adds, tests, lists and removes rules, and says which are idle', async () => {
  const world = await InProcessWorld.start();
  await say(world, '/rules', 'No rules yet');
  await say(world, '/rules allow run_bash:touch', 'idle in ask mode');
  await say(world, '/rules test touch a', 'It would ask');
  await say(world, '/rules deny run_bash:git push', 'Deny rule saved');
  await say(world, '/rules test sudo git push', 'refused: the rule run_bash:git push');
  await say(world, '/rules test write_file:~/.ssh/config', 'protected');
  await say(world, '/rules', 'Deny\nrun_bash:git push\n\nAllow (idle');
  await world.reply('/mode custom');
  await say(world, '/rules test touch b', 'run unasked');
  await world.turn(bash('touch a'));
  expect([world.read('a'), world.read('b')]).toEqual(['', undefined]);

  await say(world, '/rules remove run_bash:touch', 'Removed');
  expect(JSON.parse(world.read('../.nodgate/config.json')).approval).toEqual({
    allow: [],
    deny: ['run_bash:git push'],
  });
  world.ask(bash('touch b'));
  await world.card('touch b');
});

test('/rules explains what it cannot take, and tests any tool', async () => {
  const world = await InProcessWorld.start();
  const replies = {
    '/rules deny git push': /write run_bash:git push/,
    '/rules deny git push*': /A rule is a tool/,
    '/rules deny Bash(rm:*)': /write run_bash:rm$/,
    '/rules deny writefile:a': /no tool named writefile/,
    '/rules deny *:*.pem': /^(?!.*config.json).*works only at its end/s,
    '/rules deny *:*.env.local': /works only at its end/,
    '/rules deny run_bash:git push *--force*': /works only at its end/,
    '/rules deny run_bash:git * main': /works only at its end/,
    '/rules remove nothing': /There is no rule/,
    '/rules 删除 nothing': /There is no rule/,
    '/rules 添加 禁止 git push': /write run_bash:git push/,
    '/rules list': /No rules yet/,
    '/rules 测试 ls': /run unasked/,
    '/rules allow': /Add: /,
    '/rules test edit_files:notes.txt': /It would ask/,
    '/rules test desktop:click': /No rule refuses desktop outright/,
    '/rules test browser:http://127.0.0.1:1/': /It would ask/,
    '/rules test manage_process': /run unasked/,
  };
  for (const [text, reply] of Object.entries(replies)) expect.soft((await world.reply(text)).text, text).toMatch(reply);
  expect(JSON.parse(world.read('../.nodgate/config.json')).approval).toBeUndefined();
});

test('an edit of the rules holds on the very next call, also behind call_tool and over Always allow', async () => {
  const world = await InProcessWorld.start({ defaults: { mode: 'custom' }, approval: { base: 'auto-edit' } });
  const after = (approval, step) => () => {
    world.configure({ approval });
    return step;
  };
  const task = world.ask(
    bash('touch a'),
    after({ deny: ['copy_*'] }, call('call_tool', { name: 'copy_file', input: { from: 'a', to: 'b' } })),
    after({ ask: ['run_bash:touch'] }, bash('touch c')),
  );
  world.telegram.press(await world.card('touch a'), 'Always allow');
  const card = await world.card('touch c');
  expect(card.text).toContain('the rule run_bash:touch asks for it');
  expect(card.buttons.map(({ text }) => text)).toEqual(['Approve', 'Edit', 'Deny']);
  expect(task.results[1].text).toMatch(/Refused.*copy_\*/);
  expect(world.read('b')).toBeUndefined();
  await world.telegram.sees('The config was edited');
});

test("a rule typed with a phone's colon and quotes holds", async () => {
  const world = await InProcessWorld.start();
  await say(world, '/rules deny run_bash：“rm -rf”', 'saved: run_bash:rm -rf');
  await say(world, '/rules test rm -rf x', 'It would be refused');
  await say(world, '/rules deny web_fetch:*.example.com', 'saved: web_fetch:*.example.com');
  await say(world, '/rules remove run_bash：“rm -rf”', 'Removed');
});

test('an idle rule comes with a button that switches to custom mode on the same base', async () => {
  const world = await InProcessWorld.start();
  const offer = await world.reply('/rules allow run_bash:touch');
  expect(offer.text).toMatch(/The rest still goes as in ask mode\.$/);
  world.telegram.press(offer, 'Switch to custom');
  await world.telegram.sees('Mode set to custom');
  await world.turn(bash('touch a'));
  expect(world.read('a')).toBe('');
  await say(world, '/rules test write_file:b', 'It would ask');
  expect((await world.reply('/rules allow run_bash:make')).buttons ?? []).toEqual([]);
});

test.each([
  ['ask', 'full-auto', 'It would ask'],
  ['auto-edit', 'ask', 'run unasked'],
])('from %s mode, the offer names the other rules and the change of base from %s', async (mode, base, write) => {
  const world = await InProcessWorld.start({ defaults: { mode }, approval: { base, allow: ['run_bash:rm'] } });
  const savedBase = () => JSON.parse(world.read('../.nodgate/config.json')).approval.base;
  const offer = await world.reply('/rules ask run_bash:ls');
  expect(offer.text).toContain('would apply too:\nAllow: run_bash:rm\n\n');
  expect(offer.text).toContain(`approval.base from ${base} to ${mode}, for every other session`);
  expect(offer.text.includes('can only get ask mode')).toBe(mode !== 'ask');
  expect(savedBase()).toBe(base);

  world.telegram.press(offer, 'Switch to custom');
  expect((await world.telegram.sees('Mode set to custom')).text).toContain(`from ${base} to ${mode}`);
  expect(savedBase()).toBe(mode);
  await say(world, '/rules test ls', 'the rule run_bash:ls asks');
  await say(world, '/rules test write_file:b', write);
  await say(world, '/mode custom custom', 'is not one of the choices');
});

test('a rule for a command covers it with a here-document as its message, and a short wait never asks', async () => {
  const world = await InProcessWorld.start({
    defaults: { mode: 'custom' },
    approval: { allow: ['run_bash:git commit'] },
  });
  await say(world, `/rules test git commit -m "$(cat <<'EOF'\nFix (a)\n\nWhy.\nEOF\n)"`, 'run unasked');
  await say(world, '/rules test git commit -m "$(cat <<EOF\n$(id)\nEOF\n)"', 'It would ask');
  await say(world, '/rules test sleep 25', 'run unasked');
});
