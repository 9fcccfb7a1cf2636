import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Database } from '../../../src/store/database.ts';
import { Alarms } from '../../../src/system/alarms.ts';
import { shellTools } from '../../../src/tools/shell/index.ts';
import { Jobs } from '../../../src/tools/shell/jobs.ts';
import { stopJobs } from '../../support/processes.ts';
import { eventually, scratchFolder } from '../../support/util.ts';

export const SECRET = 'sk-test-0123456789abcdefghij';
const address = { channel: 'test', chat: '1001' };

/** The shell tools of a gateway whose files are all under `root`. */
export function shell({ root = scratchFolder(), env = {}, onEnd = () => {}, onError = console.error } = {}) {
  const db = new Database(join(root, 'state.db'));
  const ended = [];
  const mask = (text) => text.replaceAll(SECRET, '[secret]');
  const alarms = new Alarms(onError);
  const jobs = new Jobs({
    ...{ db, home: root, alarms, onError },
    maskIn: async () => mask,
    onEnd: (end) => {
      onEnd(end);
      ended.push(end);
    },
  });
  onTestFinished(() => {
    jobs.close();
    alarms.clear();
    stopJobs(root);
    db.close();
  });
  const [bash, manage] = shellTools({
    env: () => ({ PATH: process.env.PATH, HOME: root, ...env }),
    screen: async () => ({ needs: [], prelude: '', note: '' }),
    jobs,
    confine: () => [],
  });
  const folder = join(root, '会话 1');
  const base = {
    sessionId: 1,
    turnId: 1,
    callId: 7,
    room: 30_000,
    address,
    cwd: folder,
    folder,
    isHidden: () => false,
    allows: () => true,
    sandbox: () => undefined,
    audience: 'private',
    mask,
  };
  const plan = (input, context) => bash.plan(bash.input.parse(input), { ...base, ...context });
  const planManage = (input, context) => manage.plan(manage.input.parse(input), { ...base, ...context });
  return {
    root,
    folder,
    db,
    jobs,
    ended,
    plan,
    run: (command, input, signal = new AbortController().signal) => plan({ command, ...input }).run(signal),
    planManage,
    manage: (input, context) => planManage(input, context).run(),
  };
}

/** Waits until a command has written `count` process ids to the file `pids`. */
export function pidsIn(folder, count) {
  const path = join(folder, 'pids');
  return eventually(`${count} process ids`, () => {
    const pids = existsSync(path) ? readFileSync(path, 'utf8').split('\n').filter(Boolean).map(Number) : [];
    return pids.length === count && pids;
  });
}

/** Only Linux can find a child that has left its process group. */
export const findsStrays = process.platform === 'linux';

export function spillPath(text) {
  return / in (\/.*\.txt) …\]/.exec(text)[1];
}
