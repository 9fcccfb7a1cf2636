import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { pathWith } from '../../support/programs.ts';

const draw = (dot) => call('draw_flowchart', { dot });
const pathsIn = ({ text }) => text.match(/\/\S+\.(svg|png)/g);

test('bad and huge graphs are refused, and a missing font is told', async () => {
  const world = await InProcessWorld.create();
  world.write('bin/fc-list', '#!/bin/sh\n');
  chmodSync(world.path('bin/fc-list'), 0o755);
  world.env.PATH = pathWith(world.path('bin'));
  await world.start();
  const many = Array.from({ length: 150 }, (_, at) => `n${at}`).join(' ');
  const { results } = await world.turn(
    draw('digraph {\n  a -> b;\n  b -> ;\n}'),
    draw(`digraph { {${many}} -> {${many}} }`),
    draw('digraph { a [width=900] }'),
    draw('digraph { 开始 -> 结束 }'),
  );
  expect(results.slice(0, 3)).toMatchObject(
    ['Line 3: b -> ;', '22500 edges are too many', 'too large to read'].map((part) => ({
      failed: true,
      text: expect.stringContaining(part),
    })),
  );
  if (process.platform === 'darwin') return;
  expect(results[3].text).toContain('no Chinese font');
  expect(pathsIn(results[3])).toHaveLength(1);
});
