// An engine by its name: its preset, if it is a known one, with the owner's settings laid over that.
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { newerNodeAdvice } from '../../config/schema/addons.ts';
import { ENGINE_PACKAGES } from '../../config/schema/engines.ts';
import type { Config } from '../../config/schema.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { expandHome } from '../../system/paths.ts';
import { type KnownName, PRESETS, type Preset } from './presets.ts';

export interface Definition {
  name: string;
  label: string;
  /** Throws a `Problem` if it is not installed, or cannot run on this Node. */
  argv(): string[];
  env: Preset['env'];
  /** The folder that `nodgate add` installs it in. */
  addon: string;
  readsUnasked: boolean;
  /** Nothing is known of it, so it may also change files unasked. */
  writesUnasked: boolean;
  /** Those of them that exist. */
  unsafeSettings(cwd: string, env: NodeJS.ProcessEnv): string[];
  lacksShell: boolean;
  login: string[];
  desk: Preset['desk'] | undefined;
}

function isKnown(name: string): name is KnownName {
  return Object.hasOwn(PRESETS, name);
}

export function engineNames({ engines }: Config): string[] {
  return [...new Set([...Object.keys(PRESETS), ...Object.keys(engines)])];
}

/** The engines that have a program of their own in the config, or that `nodgate add` has installed. */
export function enginesAtHand(config: Config, home: string): Definition[] {
  return engineNames(config)
    .map((name) => definitionOf(name, config, home))
    .filter(({ name, addon }) => config.engines[name]?.command || existsSync(addon));
}

function installed(name: KnownName, addon: string, node: string | undefined, args: string[] | undefined): string[] {
  const { label, node: neededNode } = ENGINE_PACKAGES[name];
  const [program, ...usual] = PRESETS[name].program;
  const link = join(addon, 'node_modules', '.bin', program);
  if (!existsSync(link)) {
    throw new Problem(
      t(
        `${label} is not installed for Nodgate. At the computer, run: nodgate add ${name}`,
        `尚未为 Nodgate 安装 ${label}。请在电脑上运行：nodgate add ${name}`,
      ),
    );
  }
  const advice = node === undefined && newerNodeAdvice(name);
  if (advice) throw new Problem(advice);
  return [...(neededNode ? [node ?? process.execPath] : []), realpathSync(link), ...(args ?? usual)];
}

/** An unknown name gets a definition too, whose `argv` says what is wrong. */
export function definitionOf(name: string, config: Config, home: string): Definition {
  const own = Object.hasOwn(config.engines, name) ? config.engines[name] : undefined;
  const preset = isKnown(name) ? PRESETS[name] : undefined;
  const addon = join(home, 'addons', name);
  const argv = (): string[] => {
    if (own?.command) return [own.command, ...(own.args ?? [])];
    if (isKnown(name)) return installed(name, addon, own?.node, own?.args);
    throw new Problem(
      t(
        `There is no engine "${name}". /engine lists them. To add one, set engines.${name}.command in config.json.`,
        `没有名为“${name}”的引擎。可用 /engine 查看；要添加它，请在 config.json 中设置 engines.${name}.command。`,
      ),
    );
  };
  return {
    ...{ name, addon, desk: preset?.desk },
    label: isKnown(name) ? ENGINE_PACKAGES[name].label : name,
    argv: () => argv().map((word) => expandHome(word)),
    env: (cwd, server) => ({ ...preset?.env(cwd, server), ...own?.env }),
    readsUnasked: own?.asksFirst === undefined ? (preset?.readsUnasked ?? true) : !own.asksFirst,
    writesUnasked: !preset && !own?.asksFirst,
    unsafeSettings: (cwd, env) => preset?.unsafeSettings?.(cwd, env).filter((path) => existsSync(path)) ?? [],
    lacksShell: preset?.lacksShell === true,
    login: [...(preset?.login ?? []), ...(own?.login ?? [])].map((path) => expandHome(path)),
  };
}
