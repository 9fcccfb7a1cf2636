// One session of everyday turns. A provider charges far less for the start of a request that repeats the one before it.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withGateway } from './driver.mjs';
import { median } from './round.mjs';

export const TURNS = 300;

/** The prompt in the order in which the cache reads it. The marks that ask for caching move, and are no part of it. */
function promptOf(body) {
  const { tools, system, messages } = JSON.parse(body, (key, value) => (key === 'cache_control' ? undefined : value));
  return Buffer.from([...tools, ...system, ...messages].map((part) => JSON.stringify(part)).join());
}

function repeatedBytes(previous, next) {
  let count = 0;
  while (count < previous.length && previous[count] === next[count]) count++;
  return count;
}

/** Of every ten turns, two read a file, one writes one, and one runs a command. */
export function longSession() {
  const bodies = [];
  const converse = async ({ home, send, task }) => {
    await send('/folder set ~', 'Working folder');
    writeFileSync(join(home, 'notes.md'), 'A line of the notes, about as long as most are.\n'.repeat(40));
    const read = ['read_file', { path: 'notes.md' }];
    const plainMs = [];
    for (let turn = 0; turn < TURNS; turn++) {
      const write = ['write_file', { path: 'draft.md', content: `Draft ${turn}` }];
      const step = { 2: read, 4: write, 6: read, 8: ['run_bash', { command: 'wc draft.md' }] }[turn % 10];
      const { cpuMs } = await task(step ? [step] : [], { buttons: ['Approve'] });
      if (!step) plainMs.push(cpuMs);
    }
    const prompts = bodies.map(promptOf);
    const repeats = prompts.slice(1).map((next, at) => ({
      bytes: repeatedBytes(prompts[at], next),
      before: prompts[at].length,
      now: next.length,
    }));
    const sumOf = (key) => repeats.reduce((sum, each) => sum + each[key], 0);
    return {
      requests: prompts.length,
      lastBytes: prompts.at(-1).length,
      share: sumOf('bytes') / sumOf('now'),
      lowestShare: Math.min(...repeats.map(({ bytes, now }) => bytes / now)),
      breaks: repeats.filter(({ bytes, before }) => bytes < before).length,
      earlyMs: median(plainMs.slice(12, 30)),
      lateMs: median(plainMs.slice(-18)),
    };
  };
  return withGateway(converse, { onRequest: (body) => bodies.push(body) });
}
