// Every write and every test of the settings pages passes through here.
import { type Finding, nameOf } from '../../config/faults.ts';
import { InvalidSettings, type Loaded } from '../../config/load.ts';
import type { Config } from '../../config/schema.ts';
import type { ConfigEdit, ConfigStore } from '../../config/store.ts';
import { Problem } from '../../i18n/problem.ts';
import { both, joined, t } from '../../i18n/text.ts';
import type { KeyRoute } from './contract.ts';
import { keysAtRisk } from './key-guard.ts';

export function refusal(findings: Finding[]): InvalidSettings {
  const lines = findings.map(({ path, text }) =>
    both((language) => (text[language].includes(nameOf(path)) ? text[language] : `${nameOf(path)}: ${text[language]}`)),
  );
  return new InvalidSettings(joined(lines), findings);
}

export class Editor {
  constructor(
    private readonly store: ConfigStore,
    private readonly borrowedKeys: (config: Config) => KeyRoute[],
  ) {}

  get loaded(): Loaded {
    return this.store.loaded;
  }

  readonly mask = (text: string): string => this.store.secrets.mask(text);

  refresh(): void {
    this.store.refresh();
  }

  /** The config that the edits would make. `typed` are the secrets that the person typed. Throws a `Problem`. */
  draft(edits: ConfigEdit[], typed: string[]): Config {
    const { store, borrowedKeys, mask } = this;
    if (store.problem) throw new Problem(joined([t('Fix this first:', '请先修正：'), store.problem]));
    let after: Loaded;
    try {
      after = store.draft(edits);
    } catch (error) {
      // Its line numbers are those of a file that was never saved.
      throw error instanceof InvalidSettings ? refusal(error.findings) : error;
    }
    const findings = keysAtRisk({ before: store.loaded, after, typed, borrowedKeys, mask });
    if (findings.length > 0) throw refusal(findings);
    return after.config;
  }

  save(edits: ConfigEdit[], typed: string[]): void {
    this.draft(edits, typed);
    this.store.apply(edits);
  }
}
