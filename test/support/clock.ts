import { renameSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';

/**
 * Gives the gateway, and only it, a clock that is ahead by as much as the function that is returned says. A running
 * gateway notices a move of over a minute with the next message.
 */
export function movableClock(world) {
  const file = world.path('../ahead');
  world.write(
    '../clock.mjs',
    `import { readFileSync } from 'node:fs';
     const now = Date.now;
     Date.now = () => now() + Number(readFileSync(${JSON.stringify(file)}, 'utf8'));`,
  );
  world.env.NODE_OPTIONS = `--import ${pathToFileURL(world.path('../clock.mjs'))}`;
  const setAhead = (ms) => {
    writeFileSync(`${file}.new`, String(ms));
    renameSync(`${file}.new`, file);
  };
  setAhead(0);
  return setAhead;
}
