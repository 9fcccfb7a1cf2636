// The journeys of journeys.test.ts that need a real process or a system program.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import sharp from 'sharp';
import { expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../../src/system/programs.ts';
import { call } from '../../fakes/anthropic.ts';
import { FULL_AUTO } from '../../journeys/kit.ts';
import { World } from '../../support/gateway.ts';
import { needs } from '../../support/programs.ts';
import { eventually } from '../../support/util.ts';

const desktop = (...steps) => call('desktop', { steps });
const LOOK = { action: 'screenshot' };

function started(program, args, options) {
  const child = spawn(program, args, options);
  const exited = once(child, 'exit');
  const stop = () => {
    child.kill();
    return exited;
  };
  onTestFinished(stop);
  return Object.assign(child, { stop });
}

/** A screen twice as large as the model's picture, with a terminal at its lower right that saves what is typed. */
async function screenWithTerminal(world) {
  const server = started('Xvfb', ['-displayfd', '1', '-screen', '0', '2732x1536x24', '-nolisten', 'tcp', '-noreset']);
  const display = `:${String((await once(server.stdout, 'data'))[0]).trim()}`;
  const looks = ['-geometry', '40x8+1800+1000', '-bg', 'yellow', '-fg', 'black', '-fa', 'Monospace', '-fs', '18'];
  const env = { ...world.env, DISPLAY: display };
  started('xterm', [...looks, '-e', 'sh', '-c', 'cat > typed; touch closed; sleep 60'], { cwd: world.project, env });
  await eventually('the terminal', () => world.read('typed') === '');
  return { server, display };
}

test('after one card it clicks into a real window and types there, Chinese too', async (context) => {
  for (const names of [['Xvfb'], ['xterm'], ['xdotool'], ['maim', 'scrot', 'import']])
    needs(context, findProgram(names, process.env), names.join(' or '));
  const world = await World.start();
  const { server, display } = await screenWithTerminal(world);
  world.configure({ desktop: { enabled: true, display } });
  await world.telegram.sees('Desktop control turned on');

  const text = '--help $(id) "Hi" 你好，世界\n';
  const typing = world.ask(
    desktop({ action: 'click', x: 950, y: 550 }, { action: 'type', text }, { action: 'keys', keys: 'Ctrl+D' }, LOOK),
  );
  const card = await world.card('Use the mouse and keyboard');
  expect(card.text).toContain(`1. Click at (950, 550)\n2. Type ${JSON.stringify(text)}\n3. Press ctrl+d\n4. Take a`);
  expect(world.read('typed')).toBe('');
  world.telegram.press(card, 'Approve');
  await world.telegram.sees(typing.answer);
  await eventually('the end of input', () => world.read('closed') === '');
  expect(world.read('typed')).toBe(text);

  const [, base64] = /"data":"(\/9j[^"]+)"/.exec(JSON.stringify(typing.requests.at(-1)));
  const { data, info } = await sharp(Buffer.from(base64, 'base64')).raw().toBuffer({ resolveWithObject: true });
  const at = (580 * info.width + 950) * 3;
  expect([info.width, info.height]).toEqual([1366, 768]);
  expect([...data.subarray(at, at + 3)].map((value) => value > 128)).toEqual([true, true, false]);

  const looking = world.ask(desktop(LOOK));
  world.telegram.press(await world.card('Look at the screen'), 'Deny');
  await world.telegram.sees(looking.answer);

  world.configure(FULL_AUTO);
  const scroll = { action: 'scroll', x: 950, y: 550, direction: 'up' };
  const { results } = await world.turn(
    desktop(scroll),
    desktop(scroll, { action: 'click', x: 1800, y: 5 }),
    async () => {
      await server.stop();
      return desktop(LOOK);
    },
  );
  expect(results.map((result) => result.text)).toEqual([
    '1. scroll: done.',
    expect.stringMatching(/0\/2 steps done.*outside the screenshot, which is 1366×768/),
    expect.stringContaining(`display ${display} cannot be opened`),
  ]);
});
