// Counts the taps that everyday jobs take, and measures what the sandbox and checkpoints cost in a project of each size.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { withGateway } from './driver.mjs';
import { medianOf } from './round.mjs';
import { serve } from './serve.mjs';

export const SIZES = [2000, 20_000];
const ROUNDS = 7;
const LINES_PER_FILE = 60;
/** A file that is younger is read again at each look, as its time cannot show a change yet. */
const SETTLE_MS = 2100;

const bash = (command) => ['run_bash', { command }];
const write = (path, content) => ['write_file', { path, content }];

function createRepository(home, name, files) {
  const folder = join(home, 'code', name);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  writeFileSync(join(home, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n');
  const script = `git init -q && git add -A && git commit -qm Start && git init -q --bare ../${name}.git`;
  execFileSync('sh', ['-c', script], { cwd: folder, env: { PATH: process.env.PATH, HOME: home }, stdio: 'pipe' });
}

const CHECK = bash('sh check.sh || true');

/** The model's calls for each job. `round` makes each run's changes differ from the last. */
const JOBS = {
  'Fix the build, commit and push': ({ name, round }) => [
    ...[CHECK, write('src/a.js', `a${round}`), write('test/a.js', `b${round}`), CHECK],
    bash(`git add -A && git commit -qm Fix && git push -q ../${name}.git HEAD:main`),
  ],
  'Change three files and test': ({ round }) => [
    ...['a', 'b', 'c'].map((file) => write(`src/${file}.js`, `c${round}`)),
    CHECK,
  ],
  'Fetch a package and test': ({ registry }) => [
    bash(`node -e 'fetch("${registry}").then((r) => r.text()).then((text) => fs.writeFileSync("lib.js", text))'`),
    CHECK,
  ],
};

/** For each job, in a repository that is new to the gateway: its taps with only Approve, the first time with Trust, and after that. */
export function tapsByJob() {
  return withGateway(async ({ home, task }) => {
    const registry = await serve((_url, _body, response) => response.end('// a package'));
    const lasting = ['Trust this project', 'Allow this site', 'Approve'];
    const taps = {};
    let round = 0;
    const run = async (job, name, buttons) => {
      const steps = [
        ['open_project', { path: `~/code/${name}` }],
        ...JOBS[job]({ name, round: round++, registry: registry.url }),
      ];
      return (await task(steps, { buttons })).taps;
    };
    try {
      for (const [index, job] of Object.keys(JOBS).entries()) {
        const [plain, trusted] = [`plain${index}`, `trusted${index}`];
        for (const name of [plain, trusted])
          createRepository(home, name, { 'check.sh': 'true', 'src/a.js': '', 'test/a.js': '' });
        taps[job] = [
          await run(job, plain, ['Approve']),
          await run(job, trusted, lasting),
          await run(job, trusted, lasting),
        ];
      }
      return taps;
    } finally {
      registry.close();
    }
  });
}

/** Milliseconds from the message to the answer, for a task of one call. */
export function projectCosts(size) {
  return withGateway(async ({ home, send, task }) => {
    const sourceOf = (n) => [
      `src/part${n % 40}/unit${n % 23}/file${n}.ts`,
      `export const value${n} = ${n};\n`.repeat(LINES_PER_FILE),
    ];
    createRepository(home, 'big', Object.fromEntries(Array.from({ length: size }, (_, n) => sourceOf(n))));
    let count = 0;
    const change = () => bash(`echo ${++count} > changed.txt`);
    const timeOf = (step) => medianOf(ROUNDS, async () => (await task([step()])).ms);

    // The home is no project, so a command there has neither a sandbox nor a checkpoint.
    await send('/mode full-auto', 'full-auto');
    await send('/folder set ~', 'Working folder');
    const bare = await timeOf(change);
    await sleep(SETTLE_MS);
    await send('/project ~/code/big', 'big');
    const first = (await task([change()])).ms;
    const checkpoint = await timeOf(change);
    await send('/mode ask', 'ask');
    await send('/trust', 'Trusted');
    return {
      'A command outside any project': bare,
      'With the first checkpoint': first,
      'With a later checkpoint': checkpoint,
      'With a checkpoint, in the sandbox': await timeOf(change),
      'A read-only command in the sandbox': await timeOf(() => bash(`head -c ${++count} changed.txt`)),
      'An edit, with its checkpoint': await timeOf(() => write('edited.txt', String(++count))),
      '/undo of a command': await medianOf(ROUNDS, () =>
        task([change()]).then(async () => (await send('/undo', 'Undone')).ms),
      ),
    };
  });
}
