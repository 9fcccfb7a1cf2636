// The current config. An invalid edit never replaces a valid config.
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { MASK } from '../i18n/mask.ts';
import { Problem, textOf } from '../i18n/problem.ts';
import { both, joined, type Text, t } from '../i18n/text.ts';
import { expandHome, isWithin, realPath } from '../system/paths.ts';
import { stampOf } from '../system/stamp.ts';
import { ConfigDocument } from './document.ts';
import { parseDotenv } from './dotenv.ts';
import { withEntry, withSetting } from './edit.ts';
import { readText, replaceText } from './files.ts';
import { InvalidSettings, type Loaded, load, variablesOf } from './load.ts';
import type { Config } from './schema.ts';
import { Secrets, secretsInConfig, secretsInDotenv, secretsInEnvironment } from './secrets.ts';
import { mapStrings, type Path } from './shape.ts';
import { FileWatcher } from './watcher.ts';

export interface ConfigListeners {
  changed(next: Config, previous: Config): void;
  /** Called once for each edit that cannot be loaded. */
  broken(problem: Text): void;
}

/** An undefined `value` removes the setting. With `appends`, the value is one more entry of a list. */
export interface ConfigEdit {
  path: Path;
  value: unknown;
  appends?: boolean;
}

/** The text of both files. */
interface Sources {
  config: string;
  dotenv: string;
}

const EMPTIED = t(
  'config.json is empty or gone. Put it back, or write {} in it to clear every setting.',
  'config.json 被清空或删除了。请恢复它；若要清除全部设置，请在其中写入 {}。',
);

/** No tool may touch the gateway's home, so no session could work there. */
function refuseSessionsInHome({ sessions: { folder } }: Config, home: string): void {
  if (!folder || !isWithin(realPath(expandHome(folder), '/'), home)) return;
  throw new Problem(
    t(
      `sessions.folder is inside ${home}, which the agent may not use. Choose a folder outside it.`,
      `sessions.folder 位于 ${home} 之内，助手不能使用这里。请改用它之外的文件夹。`,
    ),
  );
}

export class ConfigStore {
  readonly secrets = new Secrets();
  readonly #paths: readonly [config: string, dotenv: string];
  #good: Loaded & { sources: Sources };
  /** What was last found on disk, good or not. */
  #seen: Sources | undefined;
  #stamp: string | undefined;
  #problem: Text | undefined;
  #listeners: ConfigListeners | undefined;
  #watcher: FileWatcher | undefined;

  /** Throws a `Problem` if the config is broken. A missing or empty file is no config. */
  constructor(
    home: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    this.#paths = [join(home, 'config.json'), join(home, '.env')];
    this.secrets.learn(secretsInEnvironment(env));
    this.#seen = this.#read();
    this.#good = { ...this.#load(this.#seen), sources: this.#seen };
  }

  /** The config as last loaded: the same object until a setting changes. */
  get current(): Config {
    return this.#good.config;
  }

  get loaded(): Loaded {
    return this.#good;
  }

  /** Why the file on disk is not the config in use, if it is not. */
  get problem(): Text | undefined {
    return this.#problem;
  }

  /** The config as it is on disk now. Cheap enough for every call; listeners have run when it returns. */
  refresh(): Config {
    const stamp = stampOf(this.#paths);
    if (stamp === undefined || stamp !== this.#stamp) {
      this.#stamp = stamp;
      this.#reload({ mayBeSaving: this.#watcher !== undefined });
    }
    return this.current;
  }

  watch(listeners: ConfigListeners): void {
    this.close();
    this.#listeners = listeners;
    this.#watcher = new FileWatcher(this.#paths, () => this.#reload({ mayBeSaving: false }));
    // An edit may have come before the watch, and a broken one has not been reported yet.
    this.#seen = undefined;
    this.#problem = undefined;
    this.#watcher.touch();
  }

  /** Saves one setting, or removes it if `value` is undefined. It applies at once, and no listener is called for it. */
  write(path: Path, value: unknown): void {
    this.#save((text) => withSetting(text, path, this.#asWritten(path, value)));
  }

  /** The config that `write` would make, so that it can be tried first. Throws a `Problem` if it would be broken. */
  preview(path: Path, value: unknown): Config {
    const { sources } = this.#good;
    return this.#load({ ...sources, config: withSetting(sources.config, path, value) }).config;
  }

  /** Like `write`, for one more entry of a list. */
  append(path: Path, value: unknown): void {
    this.#save((text) => withEntry(text, path, this.#asWritten(path, value)));
  }

  /** Saves the edits in one write, or none of them. The listeners hear of it, as of an edit in the file. */
  apply(edits: readonly ConfigEdit[]): void {
    this.#reload({ mayBeSaving: false });
    const previous = this.current;
    this.#save((text) => this.#edited(text, edits));
    if (this.current !== previous) this.#listeners?.changed(this.current, previous);
  }

  /** What `apply` would load. Throws a `Problem` if it would be broken. */
  draft(edits: readonly ConfigEdit[]): Loaded {
    const { sources } = this.#good;
    return this.#load({ ...sources, config: this.#edited(sources.config, edits) });
  }

  close(): void {
    this.#watcher?.close();
    this.#watcher = undefined;
    this.#listeners = undefined;
  }

  #read(): Sources {
    return { config: readText(this.#paths[0]), dotenv: readText(this.#paths[1]) };
  }

  #load(sources: Sources): Loaded {
    const dotenv = parseDotenv(sources.dotenv);
    this.secrets.learn([...secretsInDotenv(dotenv), ...secretsInEnvironment(dotenv)]);
    try {
      const loaded = load(new ConfigDocument(sources.config), variablesOf(dotenv, this.env));
      this.secrets.learn(secretsInConfig(loaded.config));
      refuseSessionsInHome(loaded.config, dirname(this.#paths[0]));
      return loaded;
    } catch (error) {
      const masked = (text: Text): Text => both((language) => this.secrets.mask(text[language]));
      if (!(error instanceof InvalidSettings)) throw new Problem(masked(textOf(error)));
      const findings = error.findings.map(({ path, text }) => ({ path, text: masked(text) }));
      throw new InvalidSettings(masked(error.text), findings);
    }
  }

  #edited(text: string, edits: readonly ConfigEdit[]): string {
    return edits.reduce(
      (result, { path, value, appends }) =>
        (appends ? withEntry : withSetting)(result, path, this.#asWritten(path, value)),
      text,
    );
  }

  #adopt(loaded: Loaded, sources: Sources): void {
    const config = isDeepStrictEqual(loaded.config, this.current) ? this.current : loaded.config;
    this.#good = { ...loaded, config, sources };
    this.#seen = sources;
    this.#problem = undefined;
  }

  #isEmptied(sources: Sources): boolean {
    return new ConfigDocument(sources.config).isBlank && !new ConfigDocument(this.#good.sources.config).isBlank;
  }

  #reload({ mayBeSaving }: { mayBeSaving: boolean }): void {
    const previous = this.current;
    let sources: Sources | undefined;
    try {
      sources = this.#read();
      if (isDeepStrictEqual(sources, this.#seen)) return;
      const isEmptied = this.#isEmptied(sources);
      // Halfway through a save, a file is empty or gone. The watcher looks again once it has settled.
      if (mayBeSaving && (isEmptied || (!sources.dotenv && this.#good.sources.dotenv))) {
        this.#watcher?.touch();
        return;
      }
      if (isEmptied) throw new Problem(EMPTIED);
      this.#adopt(this.#load(sources), sources);
    } catch (error) {
      const isRepeat = !sources && isDeepStrictEqual(textOf(error), this.#problem);
      this.#seen = sources;
      this.#problem = textOf(error);
      if (!isRepeat) this.#listeners?.broken(this.#problem);
      return;
    }
    if (this.current !== previous) this.#listeners?.changed(this.current, previous);
  }

  #save(edit: (text: string) => string): void {
    this.#reload({ mayBeSaving: false });
    if (this.#problem) {
      throw new Problem(joined([t('Nothing was saved. Fix this first:', '未保存。请先修正：'), this.#problem]));
    }
    const sources = { ...this.#good.sources, config: edit(this.#good.sources.config) };
    const loaded = this.#load(sources);
    replaceText(this.#paths[0], sources.config);
    this.#adopt(loaded, sources);
  }

  /** A value that was read from `current` goes back as the reference it came from, and a mask never goes back. */
  #asWritten(path: Path, value: unknown): unknown {
    const references = this.#good.references.filter((known) => path.every((key, at) => key === known.path[at]));
    return mapStrings(value, (text) => {
      if (!text.includes(MASK)) return references.find((known) => known.value === text)?.written ?? text;
      throw new Problem(
        t(
          `Nothing was saved: ${MASK} stands for a hidden secret. Edit config.json yourself.`,
          `未保存：${MASK} 代表被隐藏的密钥。请直接编辑 config.json。`,
        ),
      );
    });
  }
}
