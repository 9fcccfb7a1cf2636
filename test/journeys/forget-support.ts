import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { rowsOf } from '../support/stored.ts';

/** A running gateway may remove a file at any moment. */
function bytesOf(path) {
  try {
    return readFileSync(path);
  } catch (error) {
    if (error.code === 'ENOENT') return Buffer.alloc(0);
    throw error;
  }
}

/** Each file below `folder` that holds one of the words in its name or in any byte, as `file: word`. */
export function filesHolding(folder, ...words) {
  return readdirSync(folder, { recursive: true })
    .filter((name) => lstatSync(join(folder, name), { throwIfNoEntry: false })?.isFile())
    .flatMap((name) => {
      const bytes = Buffer.concat([Buffer.from(name), bytesOf(join(folder, name))]);
      return words.filter((word) => bytes.includes(word)).map((word) => `${name}: ${word}`);
    });
}

export const sessionTitled = (world, words) =>
  rowsOf(world, `SELECT id, code, folder, usd FROM sessions WHERE instr(title, '${words}')`)[0];

/** Asks, presses Delete, and waits for the end. Returns the question and the report. */
export async function forget(world, code) {
  world.telegram.say(`/forget ${code}`);
  const question = await world.telegram.sees(`Delete session ${code}`);
  world.telegram.press(question, `Delete ${code}`);
  return { question, report: await world.telegram.sees(`${code} is deleted`) };
}
