// The real checkpoints on a real database and disk, with no gateway around them. A "command" is a function.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { onTestFinished } from 'vitest';
import { autoRunFilesOf } from '../../src/approval/auto-run.ts';
import { Checkpoints } from '../../src/checkpoints/checkpoints.ts';
import { summaryOf } from '../../src/checkpoints/views.ts';
import { Database } from '../../src/store/database.ts';
import { sessionsFolder } from '../../src/system/project.ts';
import { fsPath, pathFromBytes } from '../../src/system/raw-paths.ts';
import { scratchFolder, silentLog } from '../support/util.ts';

const ADDRESS = { channel: 'telegram', chatId: '1' };
const NOBODY = 65534;

/** Everything below a folder, as `name: description`. */
function treeOf(folder, prefix = '') {
  const tree = {};
  for (const name of fs.readdirSync(fsPath(folder), 'buffer').map(pathFromBytes)) {
    const path = `${folder}/${name}`;
    const stats = fs.lstatSync(fsPath(path));
    const mode = (stats.mode & 0o777).toString(8);
    if (stats.isSymbolicLink()) tree[prefix + name] = `link ${pathFromBytes(fs.readlinkSync(fsPath(path), 'buffer'))}`;
    else if (stats.isFile()) tree[prefix + name] = `file ${mode} ${fs.readFileSync(fsPath(path), 'latin1')}`;
    else Object.assign(tree, { [prefix + name]: `folder ${mode}` }, treeOf(path, `${prefix}${name}/`));
  }
  return tree;
}

/** Permissions do not stop root. Call it first, so that the test's folders belong to that user. */
export async function asOrdinaryUser() {
  if (process.geteuid() !== 0) return;
  // That user may be unable to read the checkout, so what loads on first use is loaded now.
  await import('diff');
  new Database(join(scratchFolder(), 'first.db')).close();
  process.seteuid(NOBODY);
  onTestFinished(() => process.seteuid(0));
}

export class Rig {
  root = scratchFolder();
  home = join(this.root, 'home');
  project = join(this.root, 'project');
  env = { PATH: process.env.PATH, HOME: this.home };
  /** What the undoer has reported, across restarts. */
  reports = [];
  #calls = 0;

  /** `options` go to `Checkpoints`, but for `home`, which is relative to the project. */
  constructor(files = {}, { home, ...options } = {}) {
    this.options = options;
    if (home) this.home = this.path(home);
    for (const folder of [this.home, this.project]) fs.mkdirSync(folder, { recursive: true });
    for (const [name, content] of Object.entries(files)) this.write(name, content);
    onTestFinished(() => this.stop());
  }

  static start(files, options) {
    return new Rig(files, options).start();
  }

  start() {
    const gate = {
      projects: {
        sessionsFolders: () => [sessionsFolder()],
        guardedFiles: (project) => autoRunFilesOf(project, this.home, []),
      },
      privatePaths: () => ({ gateway: [this.home], credentials: [] }),
    };
    this.db = new Database(join(this.home, 'nodgate.db'));
    const { home, db, env, options } = this;
    this.checkpoints = new Checkpoints({ home, db, gate, env: () => env, log: silentLog, ...options });
    this.checkpoints.undoer.on('done', (result) => this.reports.push(result));
    this.checkpoints.undoer.on('failed', (_, __, error) => this.checkpoints.undoer.emit('error', error));
    this.checkpoints.start();
    return this;
  }

  /** Like a kill, it leaves whatever is under way unfinished. */
  stop() {
    this.checkpoints?.close();
    this.db?.close();
    this.checkpoints = undefined;
  }

  path(name) {
    return join(this.project, name);
  }

  write(name, content) {
    fs.mkdirSync(fsPath(dirname(this.path(name))), { recursive: true });
    fs.writeFileSync(fsPath(this.path(name)), content);
  }

  read(name) {
    return fs.existsSync(this.path(name)) ? fs.readFileSync(this.path(name), 'utf8') : undefined;
  }

  tree() {
    return treeOf(this.project);
  }

  sh(line) {
    return execFileSync('bash', ['-ec', line], { cwd: this.project, env: this.env, encoding: 'utf8', stdio: 'pipe' });
  }

  /** Records a command of task `turnId`: a line for bash, or a function. */
  command(turnId, work, subject = {}) {
    const call = { turnId, sessionId: 1, callId: ++this.#calls, address: ADDRESS, folder: join(this.root, 'session') };
    return this.checkpoints.recorder.around(
      { ...call, by: 'work', paths: [], projects: [this.project], sandboxed: false, lasting: [], ...subject },
      async () => ({ text: 'ran', ...(typeof work === 'string' ? void this.sh(work) : await work(call.callId)) }),
    );
  }

  /** Records a file tool's write. */
  tool(turnId, name, content) {
    return this.command(turnId, () => this.write(name, content), { paths: [this.path(name)], projects: [] });
  }

  /** What an unasked command would find read-only now. */
  async readOnly() {
    const paths = [];
    const look = (callId) => void paths.push(...this.checkpoints.recorder.readOnlyFor(callId));
    await this.command(99, look, { sandboxed: true });
    return paths.map((path) => relative(this.project, path)).sort();
  }

  request(turnId, direction, all = false) {
    this.checkpoints.undoer.request({ turnId, sessionId: 1 }, { direction, all, address: ADDRESS });
  }

  /** Resolves to the next result's lists that are not empty, with names in place of paths. */
  async result() {
    const [{ restored, unsure }] = await once(this.checkpoints.undoer, 'done');
    await this.checkpoints.undoer.idle();
    const lists = Object.entries({ ...restored, unsure }).filter(([, list]) => list.length > 0);
    const names = (list) => list.map((each) => relative(this.project, each.path ?? each)).sort();
    return Object.fromEntries(lists.map(([key, list]) => [key, names(list)]));
  }

  undo(turnId, all) {
    this.request(turnId, 'undo', all);
    return this.result();
  }

  redo(turnId) {
    this.request(turnId, 'redo');
    return this.result();
  }

  /** The end of the task's answer. */
  summary(turnId) {
    const { log } = this.checkpoints;
    const task = { turnId, title: 'Task', project: this.project };
    return log.find(turnId) && summaryOf(task, log.find(turnId), log.changesOf(turnId))?.text.en;
  }
}
