// npm run soak -- [kills] [seed] [minutes]. It runs under Vitest, as the fakes do.
import { spawnSync } from 'node:child_process';

const given = process.argv.slice(2);
if (given.length > 3 || given.some((value) => !/^[1-9]\d*$/.test(value))) {
  console.error('Usage: npm run soak -- [kills, 1000] [seed, 1] [minutes at most]\nEach is a whole number above 0.');
  process.exit(2);
}
const [kills = '1000', seed = '1', minutes] = given;
const { status } = spawnSync(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', 'test/soak'], {
  env: { ...process.env, SOAK_KILLS: kills, SEED: seed, SOAK_MINUTES: minutes },
  stdio: 'inherit',
});
if (status !== 0) console.error(`The soak failed with seed ${seed}. To try it again: npm run soak -- ${kills} ${seed}`);
process.exit(status ?? 1);
