// Measures what the gateway costs beside a bare bot on the same libraries: `npm run bench`.
// `npm run bench -- heavy projects` runs only those of the `PARTS` below.
// A missed aim is printed and is not an error, because a busy machine can cause one.
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { holdsAndMemory, largeEdit, manyPictures } from './heavy.mjs';
import { knowledgeMs } from './knowledge.mjs';
import { gatewayWithLargeDatabase } from './large-database.mjs';
import { underLoad } from './load.mjs';
import { longSession } from './long-session.mjs';
import { policyMs } from './policy.mjs';
import { projectCosts, SIZES, tapsByJob } from './projects.mjs';
import { heavyReport, projectsReport, report, sessionsReport } from './report.mjs';
import { runRound } from './round.mjs';
import { idleSchedulesCpuMs } from './schedules.mjs';
import { searchCosts } from './search.mjs';
import { bareBot, gateway } from './subjects.mjs';
import { subtasksMs } from './subtasks.mjs';
import { homeSizes } from './year.mjs';

const ROUNDS = 15;
/** A slow machine gets fewer rounds rather than a longer wait. */
const LAST_START_SECONDS = 120;
const INDEXING_BEGUN_MS = 3500;
const DEADLINE_SECONDS = 1800;

function fail(message) {
  console.error(message);
  process.exit(1);
}

async function compare(subjects) {
  const results = subjects.map((subject) => ({ ...subject, rounds: [] }));
  // Unrecorded, so that neither pays for a cold disk cache or for this process warming up.
  for (const subject of subjects) await runRound(subject);
  for (let round = 0; round < ROUNDS; round++) {
    // They take turns to go first, so that a drift in the machine's speed falls on both.
    for (const result of round % 2 ? results.toReversed() : results) result.rounds.push(await runRound(result));
    if (process.uptime() > LAST_START_SECONDS) break;
  }
  return results;
}

async function projects() {
  const costs = [];
  for (const size of SIZES) costs.push(await projectCosts(size));
  return projectsReport(await tapsByJob(), SIZES, costs);
}

/** It indexes the large database, so nothing else may use that afterwards. */
async function sessions(withPast) {
  const rounds = [[], []];
  for (let round = 0; round < 3; round++)
    for (const [at, subject] of [withPast, gateway].entries())
      rounds[at].push(await runRound(subject, INDEXING_BEGUN_MS));
  return sessionsReport(...rounds, await searchCosts(withPast.database), await homeSizes());
}

async function heavy() {
  const runs = [await holdsAndMemory({ asService: true }), await holdsAndMemory({ asService: false })];
  return heavyReport(...runs, await largeEdit(), await manyPictures(), await longSession());
}

async function messages(withPast) {
  const compared = await compare([gateway, bareBot, withPast]);
  const standalone = [
    ['Policy decision', await policyMs(), 1],
    ['Search of 10,000 passages', await knowledgeMs(), 20],
    ['Subtasks of 0.5, 0.75 and 1 s', await subtasksMs([500, 750, 1000]), 1200],
    ['CPU a second, 1,000 schedules', await idleSchedulesCpuMs(), 1],
  ];
  return report(...compared, await underLoad(), standalone);
}

// A signal would skip the exit handlers, which end the running subject.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => process.exit(128 + constants.signals[signal]));
}
const tooSlow = `The benchmark did not finish in ${DEADLINE_SECONDS} s. Run it again when the machine is idle.`;
setTimeout(fail, DEADLINE_SECONDS * 1000, tooSlow).unref();

if (process.platform === 'win32') fail('The benchmark runs on Linux and macOS. On Windows, use WSL.');
if (!existsSync(gateway.script)) fail('The gateway is not built. Use `npm run bench`, which builds it first.');
let large;
const withPast = async () => {
  large ??= await gatewayWithLargeDatabase();
  return large;
};
const PARTS = {
  messages: async () => messages(await withPast()),
  sessions: async () => sessions(await withPast()),
  heavy,
  // Last, because it needs git and a working sandbox.
  projects,
};
const wanted = process.argv.slice(2);
if (wanted.some((name) => !Object.hasOwn(PARTS, name))) fail(`The parts are: ${Object.keys(PARTS).join(', ')}.`);
try {
  for (const [name, measure] of Object.entries(PARTS))
    if (wanted.length === 0 || wanted.includes(name)) console.log(`${await measure()}\n`);
} catch (error) {
  fail(error.message);
}
