// One configured plugin: loaded on first use, and again once its main file has changed or its worker has died.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Health } from '../../channels/contract.ts';
import type { PluginConfig } from '../../config/schema/hooks.ts';
import { messageOf } from '../../i18n/problem.ts';
import { verbatim } from '../../i18n/text.ts';
import { errorCode, expandHome, isFolder } from '../../system/paths.ts';
import type { Tool, ToolSource } from '../../tools/contract.ts';
import { SharedWork } from '../../tools/external.ts';
import type { Dependencies, PluginModule } from './module.ts';

export class Plugin implements ToolSource {
  readonly prefix: string;
  #loaded: { module: PluginModule; version: string; tools: Tool[] } | undefined;
  #module: PluginModule | undefined;
  readonly #loading = new SharedWork(() => this.#refresh());
  #fault: string | undefined;
  #closed = false;

  constructor(
    readonly name: string,
    readonly config: PluginConfig,
    private readonly deps: Dependencies,
  ) {
    this.prefix = `plugin__${name}__`;
  }

  get health(): Health | { state: 'idle' } {
    const fault = this.#fault ?? this.#loaded?.module.fault;
    if (fault) return { state: 'down', reason: verbatim(fault) };
    return { state: this.#loaded ? 'up' : this.#loading.isRunning ? 'connecting' : 'idle' };
  }

  tools(): Tool[] {
    return this.#loaded?.tools ?? [];
  }

  load(signal: AbortSignal): Promise<void> {
    return this.#loading.join(signal);
  }

  close(): void {
    this.#closed = true;
    this.#unload();
  }

  #unload(): void {
    this.#module?.close('It was unloaded.');
    this.#loaded = undefined;
  }

  async #refresh(): Promise<void> {
    const { name, prefix, config } = this;
    try {
      const [{ PluginModule }, { toolsOf }] = await Promise.all([import('./module.ts'), import('./tools.ts')]);
      if (this.#closed) throw new Error('Its settings changed meanwhile.');
      const path = expandHome(config.path);
      const file = isFolder(path) ? join(path, 'index.mjs') : path;
      const version = createHash('sha256').update(JSON.stringify(config)).update(sourceOf(file)).digest('base64');
      if (this.#loaded?.version === version && !this.#loaded.module.fault) return;
      this.#unload();
      const module = new PluginModule(file, this.deps);
      this.#module = module;
      const tools = toolsOf({ name, prefix, config, module, version }, await module.exported);
      this.#loaded = { module, version, tools };
      this.#fault = undefined;
    } catch (error) {
      this.#unload();
      this.#fault = messageOf(error);
      throw new Error(
        `The plugin ${name} did not load. ${this.#fault}\nThe owner has to fix it: see docs/abilities/plugins.md.`,
      );
    }
  }
}

function sourceOf(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    throw new Error(`The module that its "path" names cannot be read (${errorCode(error)}).`);
  }
}
