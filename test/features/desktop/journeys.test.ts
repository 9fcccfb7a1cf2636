import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { FULL_AUTO } from '../../journeys/kit.ts';
import { InProcessWorld } from '../../support/in-process.ts';

const desktop = (...steps) => call('desktop', { steps });
const LOOK = { action: 'screenshot' };

test('a Chinese card gives the cause of a failure in Chinese', async () => {
  const world = await InProcessWorld.create({ language: 'zh', desktop: { enabled: true, display: ':77' } });
  world.write('bin/maim', '#!/bin/sh\necho "Failed to open X display"\nexit 1\n');
  chmodSync(world.path('bin/maim'), 0o755);
  world.env.PATH = `${world.path('bin')}:${world.env.PATH}`;
  await world.start();
  world.ask(desktop(LOOK));
  world.telegram.press(await world.card('查看屏幕'), '批准');
  await world.telegram.sees('完成 0/1 步后中止。无法连接显示器 :77。');
});

test('it is off until configured, and never for a guest', async () => {
  const world = await InProcessWorld.start({ ...FULL_AUTO, channels: { telegram: { guests: [2002] } } });
  expect((await world.turn(desktop(LOOK))).results[0].text).toContain('"desktop": { "enabled": true }');
  world.configure({ desktop: { enabled: true } });
  const task = world.task(desktop(LOOK));
  world.telegram.say(task.words, { from: 2002 });
  await world.telegram.sees(task.answer);
  expect(task.results).toMatchObject([{ failed: true, text: expect.stringContaining('guest') }]);
});
