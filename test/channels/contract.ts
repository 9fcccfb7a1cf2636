// What every channel must do, shown through the real gateway and the platform's strict fake.
import { describe, expect, test } from 'vitest';
import { reportOf } from '../../src/cli/doctor/live-report.ts';
import { SOCKET, update } from '../../src/gateway/live-check/protocol.ts';
import { connectSocket } from '../../src/system/socket.ts';
import { call, FakeAnthropic, userText } from '../fakes/anthropic.ts';
import { Machine } from '../support/gateway.ts';
import { eventually } from '../support/util.ts';

const CODE = /\b[a-z][2-9][a-z][a-z2-9]+\b/;

/**
 * A gateway with one channel, whose owner is in a private chat with the bot. `platform` is a fake as a person uses it:
 *
 * - `channel`, `config`: its name, and its section of the config with the owner admitted
 * - `prepare(machine)`: optional, for whatever has to be installed first
 * - `connections()`: how many links or polls are open and ready now
 * - `say(text, { stranger, file: { name, data } })`: returns what `repeat` needs to deliver the same event again
 * - `sayUnreadable()`: the owner sends a kind of message that the adapter does not know
 * - `messages()`: what the owner has been sent, in order, as `{ text, file: { name, data } }` with the text as seen
 * - `approve(card, { stranger })`: optional, presses the card's first button. Without it the answer is typed
 * - `drop()`: cuts the connection as a network would
 *
 * The gateway is a real process, unless `machine` is a `new InProcessWorld()`.
 */
export async function onPlatform(platform, changes = {}, machine = new Machine()) {
  const model = await FakeAnthropic.start();
  machine.configure({
    providers: { anthropic: { apiKey: model.apiKey, baseUrl: model.url } },
    defaults: { workspace: machine.project },
    channels: { [platform.channel]: platform.config },
  });
  machine.configure(changes);
  await platform.prepare?.(machine);
  const connected = () => eventually('the channel to connect', () => platform.connections() > 0);
  const sees = (text) =>
    eventually(`the bot to say ${text}`, () => platform.messages().find((each) => each.text?.includes(text)));
  const approve = (card, who) =>
    platform.approve ? platform.approve(card, who) : platform.say(`/approve ${CODE.exec(card.text)[0]}`, who);
  let turns = 0;
  /** A whole exchange, which also shows that everything before it has been dealt with. */
  const turn = async () => {
    const number = ++turns;
    model.script(`Ping ${number}.`, `Pong ${number}.`);
    const event = await platform.say(`Ping ${number}.`);
    await sees(`Pong ${number}.`);
    return event;
  };
  await machine.start();
  await connected();
  return { machine, model, connected, sees, approve, turn };
}

/** Speaks to the gateway as `nodgate doctor --live` does, and does what it asks. */
async function passLiveCheck(platform, machine, sees) {
  const peer = await connectSocket(machine.home, SOCKET, update);
  const results = [];
  peer.send({ op: 'start', channel: platform.channel, language: 'en' });
  for await (const { kind, result, text } of peer.messages) {
    if (kind === 'result') results.push(result);
    if (kind !== 'ask') continue;
    if (text.en.includes('Press a button')) await platform.approve(await sees('Test card'));
    else if (text.en.includes('any file'))
      await platform.say('', { file: platform.messages().find(({ file }) => file).file });
    else await platform.say(/\d{4}/.exec(text.en)?.[0] ?? '1');
  }
  expect(results.filter(({ outcome, cause }) => outcome !== 'passed' && cause !== 'unsupported')).toEqual([]);
  const report = reportOf(platform.channel, platform.config, results).en;
  expect(report).not.toContain('not reached');
  const settings = Object.values(platform.config).flat().map(String);
  expect(settings.filter((value) => value.length > 5 && report.includes(value))).toEqual([]);
}

export function keepsTheChannelContract(name, startPlatform) {
  const start = async () => {
    const platform = await startPlatform();
    return { platform, ...(await onPlatform(platform)) };
  };
  const count = (platform, text) => platform.messages().filter((each) => each.text?.includes(text)).length;

  describe(`${name} keeps the channel contract`, () => {
    test('a message gets one answer, a repeated event none, and a stranger reaches no model', async () => {
      const { platform, model, turn } = await start();
      await platform.repeat(await turn());
      await platform.say('Let me in.', { stranger: true });
      await turn();

      expect(model.requests).toHaveLength(2);
      expect(count(platform, 'Pong 1.')).toBe(1);
      expect(userText(model.requests[1])).not.toContain('Let me in.');
    });

    test("a card shows the command as it is, ignores a stranger, outlives kill -9, and runs once on the owner's word", async () => {
      const { platform, machine, model, connected, sees, approve, turn } = await start();
      const command = 'echo *a_b_c* \\< "&" >> log.txt';
      model.script('Log it.', call('run_bash', { command }), 'Waiting.');
      await platform.say('Log it.');
      const card = await sees(command);
      await approve(card, { stranger: true });
      await platform.say('/status');
      await sees('Cards waiting: 1');
      expect(machine.read('log.txt')).toBeUndefined();

      await machine.kill();
      await eventually('the connection to go', () => platform.connections() === 0);
      await machine.start();
      await connected();
      await approve(card);
      await sees('Waiting.');
      await approve(card);
      await turn();
      expect(machine.read('log.txt')).toBe('*a_b_c* < &\n');
    });

    test('a bare 同意 approves the one open card', async () => {
      const { platform, machine, model, sees } = await start();
      model.script('建个文件', call('run_bash', { command: 'touch 文件.txt' }), '建好了。');
      await platform.say('建个文件');
      await sees('touch 文件.txt');
      // The status follows the card, so the card's receipt is stored by the time it is seen.
      await platform.say('/status');
      await sees('待处理卡片');
      await platform.say('同意');
      await sees('建好了。');
      expect(machine.read('文件.txt')).toBe('');
    });

    test('a long Chinese reply arrives whole and in order, with no character cut', async () => {
      const { platform, model, sees } = await start();
      const sentences = Array.from({ length: 330 }, (_, index) => `第${index}句：程序员👩‍💻在写代码。`);
      model.script('写长一点', `${sentences.join('')}\n\n\`\`\`js\nconst 结束 = a_b < 1;\n\`\`\``);
      await platform.say('写长一点');
      await sees('const 结束 = a_b < 1;');

      const texts = platform.messages().map(({ text }) => text);
      expect(texts.every((text) => text.isWellFormed())).toBe(true);
      expect(texts.join('').match(/第\d+句：程序员👩‍💻在写代码。/gu)).toEqual(sentences);
    });

    test('sums, names and paths in a reply are seen as written', async () => {
      const { platform, model, sees } = await start();
      const written = '30*40*50, pkg/__init__.py, D:\\work\\app\\.cache\\_old, 3~5 天，7~9 天';
      model.script('Where', `共**3**个: ${written}`);
      await platform.say('Where');
      await sees(`共3个: ${written}`);
    });

    test('a file goes each way, and a hostile name stays inside the session', async () => {
      const { platform, machine, model, sees } = await start();
      const data = Buffer.from('名称,数量\n苹果,3\n');
      await platform.say('', { file: { name: '../../报表 1.csv', data } });
      const [, path] = await eventually('the file to reach the model', () =>
        /is at "(.*?)"/.exec(model.requests.map(userText).join()),
      );
      await sees('OK.');
      expect(path).toMatch(/\/Nodgate\/Sessions\/[^/]+\/input\/[^/]*报表 1\.csv$/);
      expect(machine.read(path)).toBe(String(data));

      machine.write('结果.txt', '完成');
      model.script('Send it.', call('send_file', { path: '结果.txt' }), 'Sent.');
      await platform.say('Send it.');
      await sees('Sent.');
      const files = platform.messages().flatMap(({ file }) => (file ? [[file.name, String(file.data)]] : []));
      expect(files).toEqual([['结果.txt', '完成']]);
    });

    test('the live check passes with no model, and then a kind of message that cannot be read is answered', async () => {
      const { platform, machine, model, sees } = await start();
      await passLiveCheck(platform, machine, sees);
      expect(model.requests).toEqual([]);

      await platform.sayUnreadable();
      await sees('OK.');
      expect(userText(model.requests[0])).toContain('cannot be read');
    });

    test('after several lost connections there is one, and a message gets one answer', async () => {
      const { platform, model, connected, turn } = await start();
      for (let drops = 0; drops < 3; drops++) {
        await platform.drop();
        await connected();
        await turn();
      }
      await connected();

      expect(platform.connections()).toBe(1);
      expect(model.requests).toHaveLength(3);
      expect(platform.messages().map(({ text }) => text)).toEqual(['Pong 1.', 'Pong 2.', 'Pong 3.']);
    });
  });
}
