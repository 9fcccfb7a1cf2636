// Times the gate's decision on ordinary commands: with a config file, rules, a repository and a full environment.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from './round.mjs';
import { loadSource } from './source.mjs';

const PASSES = 100;
const TRACKED_FILES = 2000;

/** With the verdict that each must get, so that a wrong answer cannot pass for a quick one. */
const COMMANDS = {
  'ls -la': 'allow',
  'cat README.md | head -20': 'allow',
  'grep -rn TODO src': 'allow',
  'git status': 'allow',
  'npm test 2>&1 | tail': 'allow',
  'make build > build.log': 'ask',
  'git push': 'refuse',
};

const CONFIG = { approval: { allow: ['run_bash:npm test'], ask: ['send_*'], deny: ['run_bash:git push'] } };
const FILES = ['.ssh/id_rsa', '.npmrc', '.bashrc', 'app/README.md', 'app/src/a.ts', 'app/src/lib/b.ts'];

function createFiles(home) {
  const write = (name, text) => {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), text);
  };
  for (const name of FILES) write(name, '');
  write('.nodgate/config.json', JSON.stringify(CONFIG));
  for (let count = 0; count < TRACKED_FILES; count++) write(`app/src/part-${count % 40}/file-${count}.ts`, '');
  execFileSync('git', ['init', '--quiet', join(home, 'app')]);
  execFileSync('git', ['add', '.'], { cwd: join(home, 'app') });
}

function time(command, judge) {
  const began = performance.now();
  const { kind } = judge(command);
  const tookMs = performance.now() - began;
  if (kind !== COMMANDS[command]) throw new Error(`The policy's verdict on "${command}" was ${kind}.`);
  return tookMs;
}

/** The median time of a decision, in milliseconds, for the slowest of the commands. */
export async function policyMs() {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'nodgate-bench-')));
  try {
    createFiles(home);
    const { Gate, ConfigStore, commandEnvironment } = await loadSource('policy', [
      'approval/gate',
      'config/store',
      'tools/shell/environment',
    ]);
    const [gatewayHome, cwd, folder] = ['.nodgate', 'app', 'session'].map((name) => join(home, name));
    const env = { ...process.env, HOME: home };
    const store = new ConfigStore(gatewayHome, env);
    const gate = new Gate({
      freshConfig: () => store.refresh(),
      gatewayHome,
      userHome: home,
      env: (sessionFolder) => commandEnvironment(store.secrets.scrub(env), sessionFolder),
    });
    const scope = [cwd, folder].map((path) => ({ path, readOnly: false }));
    const rights = { sessionId: 1, mode: 'custom', cwd, folder, scope };
    const judge = (command) => gate.judge('run_bash', [{ kind: 'shell', command, cwd }], rights);
    // For its first two seconds a file is read anew each time, since its timestamp could hide an edit.
    await sleep(2100);
    const commands = Object.keys(COMMANDS);
    const passes = Array.from({ length: PASSES }, () => commands.map((command) => time(command, judge)));
    return Math.max(...commands.map((_, index) => median(passes.map((pass) => pass[index]))));
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
