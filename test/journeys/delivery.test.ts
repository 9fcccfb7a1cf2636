// Replies arrive whole and in order, or are held or reported.
import { describe, expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { startProxy } from '../fakes/proxy.ts';
import { OWNER } from '../support/gateway.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { eventually } from '../support/util.ts';
import { bash, FULL_AUTO, held } from './kit.ts';

const textsOf = (world) => world.telegram.messages.map(({ text }) => text);
const refusingSends = (refuse) => (method, params) => (method === 'sendMessage' ? refuse(params) : undefined);

describe('progress', () => {
  test('without drafts: typing, a silent preview, the answer as a new message, and only then the preview is removed', async () => {
    const world = await InProcessWorld.start({ channels: { telegram: { drafts: false } } });
    const whole = 'One, then two, and at last three.';
    const step = held({ blocks: [{ type: 'thinking', thinking: '' }, whole], deltaGapMs: 1000 });
    world.ask(step);
    await eventually('typing', () => world.telegram.calls.some(({ params }) => params.action === 'typing'));
    step.release();
    const preview = await eventually('the preview to go', () => world.telegram.deleted[0]);

    expect(preview).toMatchObject({ silent: true, text: expect.stringMatching(/^One, then/) });
    expect(world.telegram.messages).toMatchObject([{ text: whole, silent: false, edits: 0 }]);
    const changes = world.telegram.calls.map(({ method }) => method).filter((method) => /Message$/.test(method));
    expect(changes).toEqual(['sendMessage', 'sendMessage', 'deleteMessage']);
  });

  test('/tools on shows a line for each call in one silent, updating message, and /tools off hides them', async () => {
    const world = await InProcessWorld.start(FULL_AUTO);
    await world.reply('/tools on');
    world.ask(call('read_file', { path: 'missing.txt' }), bash('until [ -e go ]; do sleep 0.05; done'));
    const lines = await world.telegram.sees('⏳ run_bash');
    world.write('go', '');
    await world.telegram.sees('✅ run_bash');
    expect(lines.text).toMatch(/^❌ read_file .*missing\.txt.*\n✅ run_bash until .* [\d.]+ ?m?s$/);
    expect(lines.silent).toBe(true);

    await world.reply('/tools off');
    await world.turn(call('list_dir', { path: '.' }));
    expect([world.count('run_bash'), world.count('list_dir')]).toEqual([1, 0]);
  });
});

describe('long and awkward replies', () => {
  test('Chinese, emoji and code are split without loss, and over 12,000 characters become a file', async () => {
    const world = await InProcessWorld.start();
    const prose = '这是很长的一段话👩‍💻'.repeat(400);
    const code = Array.from({ length: 300 }, (_, line) => `print("第 ${line} 行 <&>")`).join('\n');
    world.ask(`${prose}\n\n\`\`\`python\n${code}\n\`\`\`\n\n完毕`);
    await world.telegram.sees('完毕');
    const parts = [...world.telegram.messages];
    expect(parts.length).toBeGreaterThan(2);
    expect(textsOf(world).join('').replace(/\s/g, '')).toBe(`${prose}${code}完毕`.replace(/\s/g, ''));
    for (const { text, html } of parts) {
      expect(text.replaceAll('👩‍💻', '')).not.toMatch(/👩|💻/u);
      expect(html.includes('<pre>')).toBe(text.includes('print('));
    }

    const report = `结论在前。\n\n${'细节很多。\n\n'.repeat(2000).trim()}`;
    world.ask(report);
    const { file } = await eventually('the file', () => world.telegram.messages.find((each) => each.file));
    expect(file.data.toString()).toBe(report);
    expect(textsOf(world).slice(parts.length)).toEqual([expect.stringMatching(/^结论在前。.*in the file\.$/s), '']);
  });

  test('stray markup stays text, and after a parse error the words and buttons go unformatted', async () => {
    const world = await InProcessWorld.start();
    world.ask('a_b <x> & **open');
    await world.telegram.sees('a_b <x> & **open');
    world.ask('&'.repeat(3700));
    await world.telegram.sees('&'.repeat(3700));

    const parseError = { code: 400, description: "Bad Request: can't parse entities: Unexpected end tag" };
    world.telegram.intercept = refusingSends(({ parse_mode }) => parse_mode && parseError);
    world.ask('**Bold** news');
    expect((await world.telegram.sees('Bold news')).html).toBeFalsy();
    expect((await world.reply('/think')).buttons).toHaveLength(6);
  });
});

describe('refusals', () => {
  test('a 429 at part 2 is waited out, even if the person writes, and the order is kept', async () => {
    const world = await InProcessWorld.start();
    const parts = ['一', '二', '三'].map((word) => word.repeat(3000));
    let tries = 0;
    world.telegram.intercept = refusingSends(({ text }) =>
      text.startsWith('二') && ++tries === 1 ? { code: 429, parameters: { retry_after: 1 } } : undefined,
    );
    world.ask(parts.join('\n\n'));
    await eventually('the refusal', () => world.log.includes('slow down'));
    const next = await world.turn();

    expect(textsOf(world)).toEqual([...parts, next.answer]);
    expect(tries).toBe(2);
  });

  test('a reply that is refused for good is reported to the chat, in /status and to the agent', async () => {
    const world = await InProcessWorld.start();
    const refusal = { code: 400, description: 'Bad Request: CONTENT_RESTRICTED' };
    world.telegram.intercept = refusingSends(({ text }) => text === 'Doomed.' && refusal);
    world.ask('Doomed.');
    expect((await world.telegram.sees('could not be delivered')).text).toContain('CONTENT_RESTRICTED');
    expect((await world.reply('/status')).text).toMatch(/1 undelivered to telegram 1001.*CONTENT_RESTRICTED/);

    const next = await world.turn();
    expect(userText(next.requests[0])).toMatch(/could not be delivered.*CONTENT_RESTRICTED/);
    expect(world.model.requests).toHaveLength(2);
  });

  test('what is due to someone who blocked the bot is held, shown as held, and sent when they write', async () => {
    const world = await InProcessWorld.start({ channels: { telegram: { allowFrom: [OWNER, 1002] } } });
    // A send that is refused while its channel connects is tried again.
    await eventually('Telegram', () => world.log.includes('"channel":"telegram","msg":"receiving"'));
    const task = world.ask();
    world.telegram.blocked.add(OWNER);
    await eventually('the refusal', () => world.log.includes('blocked the bot'));
    expect((await world.reply('/status', { from: 1002 })).text).toMatch(/1 held for telegram 1001.*blocked/);
    expect(world.telegram.calls.filter(({ params }) => params.text === task.answer)).toHaveLength(1);

    const next = await world.turn();
    expect(textsOf(world).slice(1)).toEqual([task.answer, next.answer]);
    expect((await world.reply('/status')).text).not.toContain('held');
  });
});

describe('the link', () => {
  test("Telegram's proxy carries its traffic, and the model's goes direct", async () => {
    const world = await InProcessWorld.create();
    const proxy = await startProxy(world.telegram.url);
    world.configure({ channels: { telegram: { proxy: proxy.url } } });
    await world.start();
    await world.turn();

    expect([...new Set(proxy.tunnels)]).toEqual([new URL(world.telegram.url).host]);
  });
});

test('“继续” is a message, not a call for held replies, while one is merely being retried', async () => {
  const world = await InProcessWorld.start();
  let down = true;
  world.telegram.intercept = refusingSends(() => down && { code: 429, parameters: { retry_after: 1 } });
  world.ask();
  await eventually('the refusal', () => world.log.includes('slow down'));
  const more = world.model.script('继续', 'Going on.');
  world.telegram.say('继续');
  await eventually('the model to hear it', () => more.requests.length > 0);
  down = false;
  await world.telegram.sees('Going on.');
});
