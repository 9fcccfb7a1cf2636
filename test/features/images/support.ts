import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { beforeEach, expect } from 'vitest';
import { pathWithNpm } from '../../addons/npm.ts';
import { call } from '../../fakes/anthropic.ts';
import { eventually } from '../../support/util.ts';

const PACKAGES = resolve('test/addons/node_modules');

export function skipWithoutOcr() {
  const missing = !process.env.CI && !existsSync(`${PACKAGES}/tesseract.js`);
  beforeEach(({ skip }) => skip(missing, 'OCR is not installed: run npm ci --ignore-scripts in test/addons'));
}

/** The real `nodgate add ocr`, with an npm that links to the packages in test/addons. */
export async function addOcr(world) {
  const PATH = pathWithNpm(
    'mkdir node_modules\nln -s "$PACKAGES/tesseract.js" "$PACKAGES/@tesseract.js-data" node_modules',
  );
  expect(await world.spawn(['add', 'ocr'], { env: { PATH, PACKAGES } }).exited).toBe(0);
}

/** The result of one call, in a turn of its own, on a file with this content. */
export async function resultOf(world, tool, input, content?) {
  if (content) world.write(input.path, await content);
  const task = world.ask(call(tool, input));
  // OCR is slow on a busy machine.
  await eventually(`the result of ${tool}`, () => world.count(task.answer), 60_000);
  return task.results[0];
}
