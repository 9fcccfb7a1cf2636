// `nodgate init` by flags. A step that fails is not saved, and the others still run.
import type { ProviderCatalogue } from '../../agent/models/catalogue/provider-catalogue.ts';
import { LOGINS } from '../../channels/logins.ts';
import { SETUPS } from '../../channels/setups.ts';
import { type Finding, fault, faultOf, note, ok, printable } from '../../checks/finding.ts';
import { modelsIn } from '../../checks/provider.ts';
import { PROVIDER_SETUPS } from '../../checks/provider-setups.ts';
import { channelsOf } from '../../config/schema.ts';
import { Problem } from '../../i18n/problem.ts';
import { joined, type Text, t } from '../../i18n/text.ts';
import { ROBOT_SETUPS } from '../../notify/setups.ts';
import { isFolder } from '../../system/paths.ts';
import { channelsWithoutOwner } from '../checks/database.ts';
import { loginSection, terminalScreen } from '../login.ts';
import { languageIn } from '../output.ts';
import { type Flags, presetsOf, rejectOrphanFlags } from './flags.ts';
import { MODEL_SECTION, needsKey, ollamaAddress, providerSection } from './providers.ts';
import {
  addOwner,
  channelSection,
  engineSection,
  folderAt,
  givesSecret,
  type InitContext,
  NEXT_STEPS,
  NOTICE_CONTENTS,
  preview,
  robotSection,
  type Section,
  save,
  savedIn,
  saveWorkspace,
  type Values,
} from './sections.ts';

const NOT_SAVED = t('This was not saved.', '此项未保存。');
const WILL_PAIR = t(
  'To become the owner, send the bot the code that "nodgate start" shows.',
  '把“nodgate start”显示的配对码发给机器人，即可成为所有者。',
);

function requireEntry<Entry>(entries: ReadonlyMap<string, Entry>, name: string): Entry {
  const entry = entries.get(name);
  if (entry) return entry;
  const names = [...entries.keys()];
  throw new Problem(t(`Give one of: ${names.join(', ')}.`, `可选的值有：${names.join('、')}。`));
}

export async function unattended(context: InitContext, flags: Flags): Promise<number> {
  const { store, home } = context;
  rejectOrphanFlags(flags);
  const presets = presetsOf(flags);
  const [provider, engine, channel, robot] = [flags.provider, flags.engine, flags.channel, flags.robot].map((name) =>
    name?.toLowerCase(),
  );
  const language = languageIn(store.current);
  let exitCode = 0;

  /** Resolves to whether the step was saved. */
  const step = async (flag: string, run: () => Promise<Finding>): Promise<boolean> => {
    const { level, text } = await run().catch(faultOf);
    const hasFailed = level === 'fault';
    const line = printable(joined([text, hasFailed && NOT_SAVED], ' ')[language], store.secrets).replaceAll('\n', ' ');
    (hasFailed ? console.error : console.log)(`${hasFailed ? '✗' : '✓'} --${flag}: ${line}`);
    if (hasFailed) exitCode = 1;
    return !hasFailed;
  };
  const fillIn = async ({ path, test, placeholders }: Section, values: Values): Promise<Finding> => {
    const config = preview(context, path, values, placeholders);
    const found = flags['no-test'] ? note(t('Saved without a test.', '已保存，未测试。')) : await test(config, values);
    if (found.level !== 'fault') save(context, path, values);
    return found;
  };

  let catalogue: ProviderCatalogue | undefined;
  const hasProvider =
    provider === undefined ||
    (await step('provider', async () => {
      const known = store.current.providers[provider];
      const fixed = known
        ? {}
        : {
            ...requireEntry(PROVIDER_SETUPS, provider).fixed,
            ...(provider === 'ollama' && { baseUrl: ollamaAddress(process.env) }),
          };
      if (!known && needsKey(provider) && !presets.provider.apiKey)
        return fault(t('Give its key with --api-key.', '请用 --api-key 提供密钥。'));
      const section = providerSection(provider, [], (found) => {
        catalogue = found;
      });
      return fillIn(section, { ...fixed, ...presets.provider });
    }));

  const model = flags.model ?? (store.current.defaults.model ? undefined : catalogue?.defaultModel()?.id);
  if (hasProvider && model !== undefined) {
    await step('model', () => {
      const name = provider && !model.startsWith(`${provider}/`) ? `${provider}/${model}` : model;
      const found = modelsIn(store.current).resolve(name);
      return fillIn(MODEL_SECTION, { model: 'model' in found ? found.model.id : name });
    });
  }

  if (engine !== undefined) await step('engine', () => fillIn(engineSection(context, engine), { engine }));

  const hasChannel =
    channel === undefined ||
    (await step('channel', async () => {
      const setup = requireEntry(SETUPS, channel);
      // A scan would replace a bot whose keys were typed, so changing one of its settings shows no code.
      const hasKeys =
        givesSecret(setup, presets.channel) || (setup.fields.length > 0 && !!channelsOf(store.current)[channel]);
      const scans = LOGINS.has(channel) && process.stdin.isTTY && !hasKeys && !flags['no-test'];
      return fillIn(
        scans ? loginSection(context, channel, terminalScreen(language)) : channelSection(channel, setup),
        presets.channel,
      );
    }));

  const { owner, workspace } = flags;
  if (hasChannel && owner !== undefined) {
    await step('owner', async () => {
      const [only, another] = channel
        ? [channel]
        : [...SETUPS.keys()].filter((name) => channelsOf(store.current)[name]);
      return only && !another
        ? ok(addOwner(context, only, owner))
        : fault(t('Name the chat app with --channel.', '请用 --channel 指明聊天应用。'));
    });
  }
  if (workspace !== undefined) {
    await step('workspace', async () => {
      const path = folderAt(context, workspace);
      return workspace.trim() && isFolder(path)
        ? ok(saveWorkspace(context, path))
        : fault(t(`There is no folder at "${workspace}". Make it first.`, `文件夹“${workspace}”不存在，请先创建。`));
    });
  }
  if (robot !== undefined)
    await step('robot', async () => fillIn(robotSection(robot, requireEntry(ROBOT_SETUPS, robot)), presets.robot));

  const ending: Text = joined([
    robot !== undefined && NOTICE_CONTENTS,
    savedIn(context),
    channelsWithoutOwner(home, store.current).length > 0 && WILL_PAIR,
    NEXT_STEPS,
  ]);
  if (exitCode === 0) console.log(`\n${ending[language]}`);
  return exitCode;
}
