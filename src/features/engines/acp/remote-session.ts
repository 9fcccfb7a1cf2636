// A session of the agent's: opening it, and keeping its mode and options as Nodgate wants them.
import { t } from '../../../i18n/text.ts';
import type { Connection } from './connection.ts';
import { notification, type Option, opened, type Update } from './protocol.ts';
import { AgentFault } from './rpc.ts';

/** The name of a mode that Nodgate defines, for an agent that has none that asks. */
export const OWN_MODE = 'nodgate';
/** The usual names of modes that ask, the one that asks most first. */
const ASKING_MODES = [OWN_MODE, 'read-only', 'readonly', 'ask', 'manual', 'default'];

export interface Place {
  cwd: string;
  mcpServers: object[];
  _meta: object;
}

export type How = { kind: 'new' } | { kind: 'resume' | 'load' | 'fork'; id: string };

export class RemoteSession {
  id = '';
  /** Its slash commands, once it has listed them. */
  commands: string[] | undefined;
  onUpdate: (update: Update) => void = () => {};
  #options: Option[] = [];
  /** An agent that has no option for its model may list its models in the protocol's older way. */
  #olderModels: Option | undefined;
  #mode: { id: string; set(): Promise<unknown> } | undefined;
  #restoring: Promise<unknown> = Promise.resolve();

  constructor(readonly connection: Connection) {
    connection.rpc.handlers.notifications['session/update'] = (params) => {
      const { sessionId, update } = notification.safeParse(params).data ?? {};
      if (update && (sessionId === this.id || !this.id)) this.#follow(update);
    };
  }

  /** An agent remembers neither `place` nor, for certain, its mode. So both are given each time. */
  async open(how: How, place: Place): Promise<void> {
    const earlier = how.kind === 'new' ? undefined : how.id;
    this.id = '';
    const answer = opened.parse(await this.connection.ask(`session/${how.kind}`, { ...place, sessionId: earlier }));
    this.id = (how.kind === 'new' || how.kind === 'fork' ? answer.sessionId : earlier) ?? '';
    if (!this.id) throw new AgentFault(t('It gave no id for the session.', '它没有返回会话 ID。'));
    this.#options = answer.configOptions;
    this.#olderModels = answer.models;
    const option = this.option('mode');
    const current = answer.modes?.currentModeId ?? option?.currentValue;
    const offered = answer.modes?.availableModes.map(({ id }) => id) ?? option?.options.map(({ value }) => value) ?? [];
    const modeId = ASKING_MODES.find((id) => offered.includes(id)) ?? current;
    if (modeId === undefined) return;
    const set = (): Promise<unknown> =>
      answer.modes
        ? this.connection.ask('session/set_mode', { sessionId: this.id, modeId })
        : this.#setOption(option?.id ?? '', modeId);
    await set();
    this.#mode = { id: modeId, set };
  }

  /** Ids differ between agents, and categories do not. */
  option(category: 'model' | 'thought_level' | 'mode'): Option | undefined {
    return [...this.#options, this.#olderModels].find((each) => each?.category === category);
  }

  /** Does nothing if it has no such option or value. */
  async choose(category: 'model' | 'thought_level', value: string | undefined): Promise<void> {
    const option = this.option(category);
    if (!value || value === option?.currentValue || !option?.options.some((each) => each.value === value)) return;
    if (option !== this.#olderModels) return this.#setOption(option.id, value);
    await this.connection.ask('session/set_model', { sessionId: this.id, modelId: value });
    option.currentValue = value;
  }

  /** Resolves once a mode that the agent has changed is put back. */
  async settled(): Promise<void> {
    await this.#restoring;
  }

  async #setOption(configId: string, value: string): Promise<void> {
    const answer = await this.connection.ask('session/set_config_option', { sessionId: this.id, configId, value });
    const { configOptions } = opened.parse(answer);
    const changed = this.#options.map((each) => (each.id === configId ? { ...each, currentValue: value } : each));
    this.#options = configOptions.length > 0 ? configOptions : changed;
  }

  #follow(update: Update): void {
    if (update.sessionUpdate === 'available_commands_update') {
      this.commands = update.availableCommands.map(({ name }) => name);
    } else if (update.sessionUpdate === 'config_option_update') {
      this.#options = update.configOptions;
      this.#keepMode(this.option('mode')?.currentValue);
    } else if (update.sessionUpdate === 'current_mode_update') this.#keepMode(update.currentModeId);
    else this.onUpdate(update);
  }

  /** An agent that stays in another mode could act without asking, so it is ended. */
  #keepMode(current: string | undefined): void {
    if (!this.#mode || current === undefined || current === this.#mode.id) return;
    this.#restoring = this.#mode.set().catch(() => {
      const text = t(
        `It changed to the mode "${current}", and could not be put back.`,
        `它切换到了“${current}”模式，且无法改回。`,
      );
      this.connection.rpc.fail(new AgentFault(text));
      return this.connection.close();
    });
  }
}
