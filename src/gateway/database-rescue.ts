// A database that is deleted or replaced exists only while it is open. So it is written out again at once, work goes
// on in the new file, and the owners are told.
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { FileWatcher } from '../config/watcher.ts';
import { plainText } from '../i18n/markdown.ts';
import { messageOf, Problem } from '../i18n/problem.ts';
import { joined, type Text, t, verbatim } from '../i18n/text.ts';
import type { FileState } from '../store/database.ts';
import { errorCode, tildePath } from '../system/paths.ts';
import type { Core } from './core.ts';
import { lockPath } from './lock.ts';
import { tellOwners } from './people.ts';

const FILE = 'nodgate.db';

const moved = (home: string): Text =>
  t(
    `The database was moved out of ${home} while Nodgate was running. Nothing is lost, but the next start would not find it. Stop Nodgate, then move it back or set NODGATE_HOME to its new folder.`,
    `Nodgate 运行期间，数据库被移出了 ${home}。数据没有丢失，但下次启动会找不到它。请先停止 Nodgate，再把它移回去，或把 NODGATE_HOME 设为新位置。`,
  );
const putBack = (home: string): Text =>
  t(
    `The database in ${home} was deleted while Nodgate was running. Nodgate has written it again, and nothing is lost. Restart Nodgate to clear this warning. To erase the data, stop Nodgate first.`,
    `Nodgate 运行期间，${home} 里的数据库被删除了。现已重新写回，数据没有丢失。重启 Nodgate 后此警告即消失。如果确实要清除数据，请先停止 Nodgate。`,
  );
const keptAside = (home: string, folder: string): Text =>
  t(
    `The database in ${home} was deleted or replaced while Nodgate was running. Nodgate goes on with a full copy in ${folder}, which the next start will not use. To keep that data, stop Nodgate and move the copy into ${home}.`,
    `Nodgate 运行期间，${home} 里的数据库被删除或替换了。现在改用 ${folder} 里的完整副本，但下次启动不会用它。要保留这些数据，请先停止 Nodgate，再把副本移到 ${home}。`,
  );
const notSaved = (home: string, cause: string): Text =>
  t(
    `The database in ${home} was deleted or replaced, and no copy could be saved (${cause}). Do not stop Nodgate, or its data is lost. Check the folder's space and permissions, then send /status to try again.`,
    `${home} 里的数据库被删除或替换了，而且未能保存副本（${cause}）。请不要停止 Nodgate，否则数据会丢失。检查该文件夹的空间和权限后，发送 /status 即可重试。`,
  );

type Dependencies = Pick<Core, 'home' | 'db' | 'people' | 'outbox' | 'log' | 'announce'>;

export class DatabaseRescue {
  readonly #watcher: FileWatcher;
  readonly #spareFolder: string;
  /** Where the open database should be. */
  #folder: string;
  /** What became of the last rescue. It is shown until a restart. */
  #outcome: Text | undefined;
  #isClosed = false;

  constructor(private readonly deps: Dependencies) {
    this.#folder = deps.home;
    this.#spareFolder = join(deps.home, `rescued-${new Date().toISOString().slice(0, 10)}-${process.pid}`);
    this.#watcher = new FileWatcher([join(deps.home, FILE), deps.home], () => this.check());
  }

  /** Costs three `stat` calls while all is well. Call it outside a transaction. */
  check(): void {
    const { db, log, announce } = this.deps;
    if (this.#isClosed) return;
    try {
      const news = this.#respondTo(db.fileState());
      if (news?.en === db.displaced?.message) return;
      db.displaced = news && new Problem(news);
      if (!news) return;
      announce(news);
      tellOwners(this.deps, joined([verbatim('⚠️'), plainText(news)], ' '));
    } catch (error) {
      log.warn({ err: error }, "the database's place could not be checked or reported");
    }
  }

  /** Call just before the database closes, which is the last chance to save it. */
  close(): void {
    this.check();
    this.#isClosed = true;
    this.#watcher.close();
  }

  #respondTo(place: FileState): Text | undefined {
    const { db, home } = this.deps;
    const shown = tildePath(home);
    if (place === 'in-place') return this.#outcome;
    if (place === 'moved') return moved(shown);
    // Someone put the other file there on purpose, so it stays. Without the lock, a second gateway could open ours too.
    if (place === 'replaced' || !existsSync(lockPath(home))) this.#folder = this.#spareFolder;
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      db.moveTo(join(this.#folder, FILE));
    } catch (error) {
      return notSaved(shown, errorCode(error) ?? messageOf(error));
    }
    this.#outcome = this.#folder === home ? putBack(shown) : keptAside(shown, tildePath(this.#folder));
    return this.#outcome;
  }
}
