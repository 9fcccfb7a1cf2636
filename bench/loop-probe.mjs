// Loaded into the gateway with `--import`. A timer that should fire every few milliseconds notes the longest gap.
// On Linux the gap is the thread's own CPU time, so that other programs do not count.
import { openSync, readSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';

if (isMainThread && process.send) {
  const stats = process.platform === 'linux' && openSync(`/proc/self/task/${process.pid}/schedstat`);
  const buffer = Buffer.alloc(64);
  const cpuMs = () => Number.parseInt(buffer.toString('latin1', 0, readSync(stats, buffer, 0, 64, 0)), 10) / 1e6;
  const now = stats ? cpuMs : () => performance.now();

  let last = now();
  let longest = 0;
  const look = () => {
    const time = now();
    longest = Math.max(longest, time - last);
    last = time;
  };
  setInterval(look, 2).unref();
  process.on('message', () => {
    look();
    process.send(longest);
    longest = 0;
  });
}
