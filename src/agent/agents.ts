import { type AgentConfig, agent, builtInAgents } from '../config/schema/agents.ts';
import type { Config } from '../config/schema.ts';
import { caseless, clipped } from '../i18n/format.ts';
import { Problem } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';
import type { Database } from '../store/database.ts';

export type Origin = 'config' | 'stored' | 'built-in';

/** Short enough for a button's command, even in Chinese. */
const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]*$/u;
const NAME_BYTES = 48;

/** What `/agent` takes for its own words. */
export const AGENT_VERBS = {
  use: ['use', '使用'],
  default: ['default', 'off', 'none', '默认'],
  delete: ['delete', 'remove', '删除'],
};

/** Every agent, by name: the config's, then the stored ones, then those built in. */
export class Agents {
  constructor(
    private readonly config: () => Config,
    private readonly db: Database,
  ) {}

  all(): Map<string, AgentConfig> {
    const stored = this.db.all<{ name: string }>('SELECT name FROM agents WHERE NOT retired ORDER BY name');
    const names = [...Object.keys(this.config().agents), ...stored.map(({ name }) => name), ...builtInAgents().keys()];
    return new Map(
      names.flatMap((name) => {
        const found = this.get(name);
        return found ? [[name, found]] : [];
      }),
    );
  }

  get(name: string): AgentConfig | undefined {
    const { agents } = this.config();
    return Object.hasOwn(agents, name) ? agents[name] : (this.#stored(name, false) ?? builtInAgents().get(name));
  }

  origin(name: string): Origin | undefined {
    if (Object.hasOwn(this.config().agents, name)) return 'config';
    if (this.#stored(name, false)) return 'stored';
    return builtInAgents().has(name) ? 'built-in' : undefined;
  }

  /** The name of the agent that was meant, in whatever case and width it was typed. */
  named(typed: string): string | undefined {
    return this.get(typed) ? typed : [...this.all().keys()].find((name) => caseless(name) === caseless(typed));
  }

  /** The name under which an agent would be stored. Throws a `Problem` if it cannot be. */
  storable(typed: string): string {
    const name = this.named(typed) ?? caseless(typed);
    const origin = this.origin(name);
    if (origin === 'config') {
      throw new Problem(
        t(`"${name}" is in the config, and can be changed only there.`, `“${name}”写在配置文件里，只能在那里修改。`),
      );
    }
    if (origin === 'built-in')
      throw new Problem(t(`"${name}" is built in, and stays as it is.`, `“${name}”是内置助手，不能修改或删除。`));
    if (!NAME.test(name) || Buffer.byteLength(name) > NAME_BYTES || Object.values(AGENT_VERBS).flat().includes(name)) {
      const shown = clipped(typed, 60);
      throw new Problem(
        t(
          `"${shown}" cannot be an agent's name. Choose another short one, of letters, digits, - and _.`,
          `“${shown}”不能用作助手名称。请换一个简短的，只用文字、数字、- 和 _。`,
        ),
      );
    }
    return name;
  }

  /** Creates or replaces a stored agent. It does not ask whose rights those are: a model goes through `manage_agent`. */
  save(name: string, definition: AgentConfig): void {
    this.db.run(
      'INSERT OR REPLACE INTO agents (name, definition) VALUES (?, ?)',
      this.storable(name),
      JSON.stringify(agent.parse(definition)),
    );
  }

  /** Sessions that still name it are left with no tools. */
  remove(name: string): void {
    this.db.run('DELETE FROM agents WHERE name = ?', this.storable(name));
  }

  /** Like `remove`, but what it was is remembered. */
  retire(name: string): void {
    this.db.run('UPDATE agents SET retired = 1 WHERE name = ?', this.storable(name));
  }

  retired(name: string): AgentConfig | undefined {
    return this.#stored(name, true);
  }

  /** How many sessions name it, whether or not it still exists. Children do not count, since their parent limits them. */
  sessionsUsing(name: string): number {
    const sql = `SELECT count(*) AS count FROM sessions WHERE parent_id IS NULL AND coalesce(charter ->> 'agent', agent) = ?`;
    return this.db.get<{ count: number }>(sql, name)?.count ?? 0;
  }

  #stored(name: string, retired: boolean): AgentConfig | undefined {
    const sql = 'SELECT definition FROM agents WHERE name = ? AND retired = ?';
    const row = this.db.get<{ definition: string }>(sql, name, Number(retired));
    return row && JSON.parse(row.definition);
  }
}
