// The parts of the config that init fills in, each with its fields and its test. Prompts and flags both use them.
import { join } from 'node:path';
import { BUILT_IN_ENGINE } from '../../agent/engines.ts';
import type { Field, Setup } from '../../channels/setup-contract.ts';
import { checkChannel } from '../../checks/channel.ts';
import { type Finding, ok } from '../../checks/finding.ts';
import { checkRobot } from '../../checks/robot.ts';
import { typedPath } from '../../commands/parse.ts';
import { ConfigDocument } from '../../config/document.ts';
import { isSection } from '../../config/fields.ts';
import { readText } from '../../config/files.ts';
import { type Config, channelsOf } from '../../config/schema.ts';
import type { ConfigStore } from '../../config/store.ts';
import { Problem } from '../../i18n/problem.ts';
import { both, joined, type Text, t } from '../../i18n/text.ts';
import type { RobotSetup } from '../../notify/setups.ts';
import { isWithin, realPath, tildePath } from '../../system/paths.ts';
import { checkEngine } from '../checks/engine.ts';
import { languageIn } from '../output.ts';

export interface InitContext {
  home: string;
  store: ConfigStore;
}

export type Values = Record<string, string>;

export interface Section {
  path: string[];
  fields: readonly Field[];
  /** Receives the config as it would be once saved. */
  test(config: Config, values: Values): Promise<Finding>;
  /** Stand in for settings that only the test can provide. They are never saved. */
  placeholders?: Values;
  /** Another way to fill it in, which is offered after a failure. */
  byHand?(): Promise<boolean>;
  /** The test is a login: it uses the screen, and without it there is nothing to save. */
  isLogin?: boolean;
  /** It names no service, so it has no proxy. */
  isLocal?: boolean;
}

export function withoutEmpty(values: Record<string, string | undefined>): Values {
  return Object.fromEntries(Object.entries(values).flatMap(([key, value]) => (value ? [[key, value]] : [])));
}

/** A section as it is written in config.json: `${…}` is not expanded, and no defaults are added. */
export function rawSection(home: string, ...path: string[]): Record<string, unknown> {
  const sectionOf = (value: unknown): Record<string, unknown> => (isSection(value) ? value : {});
  const file = new ConfigDocument(readText(join(home, 'config.json'))).value();
  return path.reduce((section, key) => sectionOf(section[key]), sectionOf(file));
}

function merged({ home }: InitContext, path: string[], values: Values): Record<string, unknown> {
  return { ...rawSection(home, ...path), ...values };
}

/** Throws a `Problem` if the values are not valid. Line numbers are removed, since they refer to an unsaved file. */
export function preview(context: InitContext, path: string[], values: Values, placeholders?: Values): Config {
  context.store.refresh();
  try {
    return context.store.preview(path, { ...placeholders, ...merged(context, path, values) });
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    throw new Problem(both((language) => error.text[language].replace(/^config\.json\D+\d+(: | 行：)/gm, '')));
  }
}

/** Merges the values into the section, in one write. */
export function save(context: InitContext, path: string[], values: Values): void {
  context.store.write(path, merged(context, path, values));
}

export function engineSection({ store, home }: InitContext, name: string): Section {
  const test = async (): Promise<Finding> =>
    name === BUILT_IN_ENGINE
      ? ok(t('Nodgate does the work itself.', '由 Nodgate 自己完成任务。'))
      : checkEngine(store, home, name);
  return { path: ['defaults'], fields: [], isLocal: true, test };
}

export function channelSection(channel: string, { fields }: Setup<unknown>): Section {
  return { path: ['channels', channel], fields, test: (config) => checkChannel(config, channel) };
}

/** Whether the flags hold a bot's credentials, so that no login is wanted. */
export function givesSecret({ fields }: Setup<unknown>, values: Values): boolean {
  return 'token' in values || fields.some(({ key, secret }) => secret && key in values);
}

export const NOTICE_CONTENTS = t(
  'A notice holds the first words of your request, the outcome, the time and the cost, but not the answer.',
  '通知里有请求的开头几个字、结果、用时和花费，不含回复内容。',
);

export function robotSection(type: string, { hasSecurityOptions }: RobotSetup): Section {
  const securityFields: Field[] = [
    { key: 'secret', label: t('Signing secret', '签名密钥'), secret: true, optional: true },
    { key: 'keyword', label: t('Required keyword', '自定义关键词'), optional: true },
  ];
  return {
    path: ['notify', 'targets', type],
    fields: [
      { key: 'url', label: t('Webhook address', 'Webhook 地址'), secret: true },
      ...(hasSecurityOptions ? securityFields : []),
    ],
    test: (config) => checkRobot(config, type, languageIn(config)),
  };
}

export function addOwner({ store }: InitContext, channel: string, id: string): Text {
  if (!channelsOf(store.refresh())[channel]?.allowFrom.includes(id))
    store.append(['channels', channel, 'allowFrom'], id);
  return t(`${id} is an owner.`, `${id} 已是所有者。`);
}

/** The real path of a folder as it was typed or dragged in. It need not exist. */
export function folderAt({ home }: InitContext, typed: string): string {
  const path = realPath(typedPath(typed.trim()), process.cwd());
  if (!isWithin(path, home)) return path;
  throw new Problem(
    t("Nodgate's own folder is closed to the agent. Pick another.", 'Nodgate 自己的目录不向助手开放，请换一个。'),
  );
}

export function saveWorkspace({ store }: InitContext, path: string): Text {
  const shown = tildePath(path);
  store.write(['defaults', 'workspace'], shown);
  return t(`The agent works in ${shown}.`, `助手将在 ${shown} 中工作。`);
}

export function savedIn({ home }: InitContext): Text {
  const path = `${tildePath(home)}/config.json`;
  return t(`Settings are in ${path}.`, `设置保存在 ${path}。`);
}

export const NEXT_STEPS = joined([
  t('nodgate start             runs it in this terminal', 'nodgate start             在当前终端运行'),
  t(
    'nodgate service install   keeps it running, also after a reboot',
    'nodgate service install   在后台常驻，重启后自动运行',
  ),
  t('nodgate doctor            checks everything', 'nodgate doctor            全面检查'),
]);
