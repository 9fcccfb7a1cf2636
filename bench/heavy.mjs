// What heavy work costs everyone else: how long it holds the event loop, and what it leaves in memory and on the disk.
import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { withGateway } from './driver.mjs';
import * as inputs from './heavy-inputs.mjs';
import { medianOf } from './round.mjs';
import { serve } from './serve.mjs';
import { loadSource } from './source.mjs';

export const PICTURES = 25;
const FILES = 100_000;
const ROUNDS = 7;
const REST_MS = 60_000;
const APPROVE = { buttons: ['Approve', 'Delete'] };

const edit = (path, n) => ({ path, old_text: `\n${inputs.csvRow(n)}`, new_text: `\n${inputs.csvRow(n)} late` });

const plainCpuMs = (task, count = 21) => medianOf(count, async () => (await task([])).cpuMs);

/** Makes a working folder that is no project. Resolves to its path, and a function that writes a file in it. */
async function workIn({ home, send }) {
  const folder = join(home, 'data');
  mkdirSync(folder);
  await send('/folder set ~', 'Working folder');
  return (name, content) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
}

/** The pages in use in the gateway's databases. */
function storedBytes(home) {
  const folder = join(home, '.nodgate');
  const sql =
    'SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_page_size, pragma_freelist_count';
  return readdirSync(folder)
    .filter((name) => name.endsWith('.db') && statSync(join(folder, name)).size > 0)
    .reduce((sum, name) => {
      const sqlite = new Sqlite(join(folder, name), { readonly: true });
      const bytes = sqlite.prepare(sql).pluck().get();
      sqlite.close();
      return sum + bytes;
    }, 0);
}

/** A one-line edit with its card. The first one also stores the file as it was. */
export function largeEdit() {
  return withGateway(async (gateway) => {
    const { home, task } = gateway;
    const path = (await workIn(gateway))('orders.csv', inputs.csv('orders'));
    const plainMs = await plainCpuMs(task);
    const editLine = async (n) => (await task([['edit_file', edit(path, n)]], APPROVE)).cpuMs;
    const atFirst = storedBytes(home);
    await editLine(1);
    const before = storedBytes(home);
    const editMs = await medianOf(ROUNDS, (round) => editLine(15_000 * (round + 1)));
    return { plainMs, editMs, firstBytes: before - atFirst, laterBytes: (storedBytes(home) - before) / ROUNDS };
  });
}

/** Plain messages after each picture. `worst` is the most that they cost on the way. */
export function manyPictures() {
  let requestBytes;
  const onRequest = (body) => {
    requestBytes = body.length;
  };
  return withGateway(
    async ({ task }) => {
      const plainMs = await plainCpuMs(task);
      const after = [];
      for (let n = 0; n < PICTURES; n++) {
        await task([], { photo: await inputs.photo(n) });
        after.push({ ms: await plainCpuMs(task, 3), bytes: requestBytes });
      }
      return { plainMs, last: after.at(-1), worst: after.reduce((a, b) => (b.ms > a.ms ? b : a)) };
    },
    { onRequest },
  );
}

function heavyWork({ home, send, task }, write, site) {
  const sheets = ['a', 'b', 'c', 'd'].map((name) => write(`${name}.csv`, inputs.csv(name)));
  const call = (name, input) => task([[name, input]], APPROVE);
  const many = join(home, 'data', 'many');
  return {
    'Edit a line of a 7.4 MB CSV': () => call('edit_file', edit(sheets[0], 50_000)),
    'Edit four of them at once': () => call('edit_files', { edits: sheets.map((path) => edit(path, 60_000)) }),
    '/diff of that': () => send('/diff', 'late'),
    '/undo of that': () => send('/undo', 'Undone'),
    'Read a page of one': () => call('read_file', { path: sheets[0], offset: 100_000 }),
    [`${PICTURES} pictures`]: async () => {
      for (let n = 0; n < PICTURES; n++) await task([], { photo: await inputs.photo(n) });
    },
    'Six pages of a 22 MB workbook': () => {
      const path = write('big.xlsx', inputs.workbook());
      return task([[1, 2, 3, 4, 5, 6].map((n) => ['read_file', { path, offset: n * 10_000, limit: 50 }])], APPROVE);
    },
    'A 9.9 MB page': () => call('web_fetch', { url: site.url }),
    'A reply with a 2,000-row table': () => task([inputs.table()]),
    'A 110 KB command': () => call('run_bash', { command: inputs.command() }),
    'A command that prints 30 MB': () => call('run_bash', { command: 'cat data/?.csv' }),
    'Import 5,500 events': () =>
      call('manage_calendar', { action: 'import', path: write('all.ics', inputs.calendar()) }),
    'List a week of them': () => call('manage_calendar', { action: 'list', from: '2027-03-01', to: '2027-03-07' }),
    [`List, find and search ${FILES} files`]: async () => {
      mkdirSync(many);
      for (let n = 0; n < FILES; n++) writeFileSync(join(many, `${n}.txt`), '');
      await call('list_dir', { path: many });
      await call('find_files', { pattern: `${many}/**/*7.txt` });
      await call('search_files', { query: 'depot', path: many });
    },
    'A checkpoint of all those': async () => {
      await send('/project ~/data', 'data');
      await call('run_bash', { command: 'echo 1 >> a.csv' });
    },
    '/sessions with a word': () => send('/sessions question', 'question'),
    '/export of this session': () => send('/export', '.md'),
    '/forget of this session': () => send('/forget', 'is deleted', APPROVE),
  };
}

/** One gateway does it all, and then rests. */
export async function holdsAndMemory({ asService }) {
  const extraEnv = asService ? (await loadSource('service', ['cli/service/environment'])).ALLOCATOR : {};
  const page = inputs.page();
  const site = await serve((_url, _body, response) => response.setHeader('content-type', 'text/html').end(page));
  const measure = async (gateway) => {
    const { child, task } = gateway;
    const work = heavyWork(gateway, await workIn(gateway), site);
    await plainCpuMs(task);
    const idleBytes = child.residentBytes();
    const holds = [];
    for (const [title, run] of Object.entries(work)) {
      await child.longestHoldMs();
      await run();
      holds.push([title, await child.longestHoldMs()]);
    }
    await sleep(REST_MS);
    return { holds, idleBytes, restedBytes: child.residentBytes() };
  };
  return withGateway(measure, { watchesLoop: true, extraEnv }).finally(site.close);
}
