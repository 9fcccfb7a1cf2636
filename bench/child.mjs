// Runs one subject in a folder of its own, and leaves neither behind, however the benchmark ends.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const TIMEOUT_SECONDS = 10;
const LOOP_PROBE = new URL('loop-probe.mjs', import.meta.url).href;

function residentBytes(pid) {
  const kilobytes =
    process.platform === 'linux'
      ? /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]
      : execFileSync('ps', ['-o', 'rss=', '-p', String(pid)], { encoding: 'utf8' });
  return Number(kilobytes) * 1024;
}

/** The time that its threads have run. Only Linux can tell the event loop's thread from the others. */
function cpuMs(pid, { onlyLoop = false } = {}) {
  if (process.platform === 'linux') {
    const ran = (thread) => Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8'), 10);
    return (onlyLoop ? [pid] : readdirSync(`/proc/${pid}/task`)).reduce((sum, thread) => sum + ran(thread), 0) / 1e6;
  }
  const clock = execFileSync('ps', ['-o', 'time=', '-p', String(pid)], { encoding: 'utf8' });
  return clock.split(':').reduce((seconds, part) => seconds * 60 + Number(part), 0) * 1000;
}

/** With `watchesLoop`, it runs with a timer that finds the longest hold on its event loop. */
export function launch(subject, { watchesLoop, extraEnv, ...options }) {
  const folder = mkdtempSync(join(tmpdir(), 'nodgate-bench-'));
  const { args, env } = subject.prepare({ ...options, folder });
  const spawnedAt = performance.now();
  // The user's own tokens, proxies and NODE_OPTIONS are left out.
  const child = spawn(process.execPath, [...(watchesLoop ? ['--import', LOOP_PROBE] : []), subject.script, ...args], {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder, ...env, ...extraEnv },
    stdio: ['ignore', 'pipe', 'pipe', ...(watchesLoop ? ['ipc'] : [])],
  });

  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (chunk) => {
      output = (output + chunk).slice(-2000);
    });
  }
  const ended = new Promise((resolve) => {
    child.on('close', (code, signal) => resolve(`it exited with ${signal ?? `code ${code}`}`));
    child.on('error', (error) => resolve(error.message));
  });

  function remove() {
    child.kill('SIGKILL');
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
  process.once('exit', remove);

  return {
    folder,
    spawnedAt,
    residentBytes: () => residentBytes(child.pid),
    cpuMs: (which) => cpuMs(child.pid, which),
    /** The longest hold since this was last asked. */
    async longestHoldMs() {
      child.send('hold');
      return (await once(child, 'message'))[0];
    },
    /** Waits for `promise`. If the subject dies or stays silent, the error says what it did not do. */
    expect(what, promise, seconds = TIMEOUT_SECONDS) {
      let timer;
      return new Promise((resolve, reject) => {
        const fail = (why) =>
          reject(new Error(`${subject.name} did not ${what}: ${why}.\nIts last output:\n${output.trim() || '(none)'}`));
        timer = setTimeout(fail, seconds * 1000, `nothing came in ${seconds} s`);
        ended.then(fail);
        promise.then(resolve);
      }).finally(() => clearTimeout(timer));
    },
    async stop() {
      process.off('exit', remove);
      remove();
      await ended;
    },
  };
}
