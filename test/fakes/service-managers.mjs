#!/usr/bin/env node
// Stands in for the program that it is linked as. It knows only the command lines that the real one documents,
// and starts a service from its definition alone, with none of the caller's environment.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { existsSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const [, link, ...args] = process.argv;
const statePath = join(dirname(link), 'state.json');
const state = JSON.parse(readFileSync(statePath, 'utf8'));
const uid = process.getuid();
const save = () => writeFileSync(statePath, JSON.stringify(state));

function refuse(why) {
  console.error(why);
  process.exit(1);
}

function isAlive(name) {
  try {
    return process.kill(state.pids[name], 0) && !/\) Z /.test(procStat(state.pids[name]));
  } catch {
    return false;
  }
}

const procStat = (pid) => (existsSync('/proc') ? readFileSync(`/proc/${pid}/stat`, 'utf8') : '');

function launch(name, [program, ...rest], env, output) {
  const file = openSync(output, 'a');
  const child = spawn(program, rest, { env, cwd: '/', detached: true, stdio: ['ignore', file, file] });
  child.unref();
  state.pids[name] = child.pid;
}

async function stop(name) {
  if (isAlive(name)) process.kill(state.pids[name]);
  while (isAlive(name)) await sleep(20);
  delete state.pids[name];
}

function wordsOf(line) {
  return line.match(/"(\\.|[^"\\])*"|\S+/g).map((word) => {
    const specified = word.replace(/%(.)/g, (_, letter) => (letter === '%' ? '%' : refuse(`Specifier %${letter}`)));
    return specified.startsWith('"') ? JSON.parse(specified) : specified;
  });
}

const unitPath = (name) => join(process.env.HOME, '.config/systemd/user', name);
const known = (name) => existsSync(unitPath(name)) || refuse(`Unit ${name} does not exist.`);

const COMMANDS = {
  'systemctl --user show --property=Version': () => state.noBus && refuse('Failed to connect to bus'),
  'systemctl --user daemon-reload': () => {
    state.reloadedAt = Date.now();
  },
  'systemctl --user enable (\\S+)': (name) => known(name) && state.enabled.push(name),
  'systemctl --user is-active (\\S+)': (name) => isAlive(name) || process.exit(3),
  'systemctl --user stop (\\S+)': stop,
  'systemctl --user disable --now (\\S+)': (name) => {
    state.enabled = known(name) && state.enabled.filter((each) => each !== name);
    return stop(name);
  },
  'systemctl --user restart (\\S+)': async (name) => {
    if (!state.reloadedAt) refuse(`Unit ${name} not found.`);
    await stop(name);
    const unit = readFileSync(unitPath(name), 'utf8');
    const values = (key) => [...unit.matchAll(new RegExp(`^${key}=(.*)`, 'gm'))].flatMap(([, line]) => wordsOf(line));
    const [program, ...rest] = values('ExecStart');
    const expanded = rest.map((word) => word.replace(/\$(\$|\{\w+\})/g, (_, what) => (what === '$' ? '$' : '')));
    const env = Object.fromEntries(values('Environment').map((word) => word.split(/=(.*)/s, 2)));
    launch(name, [program, ...expanded], env, join(dirname(link), 'journal'));
  },
  [`loginctl show-user ${uid} --property=Linger`]: () => console.log(`Linger=${state.linger ? 'yes' : 'no'}`),
  [`loginctl --no-ask-password enable-linger ${uid}`]: () => {
    state.linger = !state.refuses || refuse('Could not enable linger: Access denied');
  },
  [`launchctl print gui/${uid}`]: () => {},
  [`launchctl print gui/${uid}/(\\S+)`]: (label) => isAlive(label) || refuse('Could not find service'),
  [`launchctl enable gui/${uid}/(\\S+)`]: (label) => state.enabled.push(label),
  // It does not wait for the job to end.
  [`launchctl bootout gui/${uid}/(\\S+)`]: (label) => process.kill(state.pids[label]),
  [`launchctl bootstrap gui/${uid} (.+)`]: (path) => {
    const toJson = 'import json,plistlib,sys; print(json.dumps(plistlib.load(open(sys.argv[1],"rb"))))';
    const job = JSON.parse(execFileSync(state.python, ['-c', toJson, path]));
    if (isAlive(job.Label)) refuse('Bootstrap failed: 5: Input/output error');
    launch(job.Label, job.ProgramArguments, job.EnvironmentVariables, job.StandardErrorPath);
  },
  'systemd-inhibit --what=sleep --who=\\S+ --why=.+ (true|cat)': (program) => {
    if (state.refuses) refuse('Failed to inhibit: Access denied');
    const mark = (text) => program === 'cat' && writeFileSync(join(dirname(link), 'sleep'), text);
    mark('held off');
    spawnSync(program, { stdio: 'inherit' });
    mark('allowed');
    process.exit(0);
  },
};

const line = [basename(link), ...args].join(' ');
const [pattern, act] =
  Object.entries(COMMANDS).find(([each]) => new RegExp(`^${each}$`).test(line)) ?? refuse(`Unknown command: ${line}`);
await act(new RegExp(`^${pattern}$`).exec(line)[1]);
save();
