// The questions of `nodgate init`. Each step can be skipped, and offers first to keep what is there.
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { BUILT_IN_ENGINE, defaultEngine } from '../../agent/engines.ts';
import type { ProviderCatalogue } from '../../agent/models/catalogue/provider-catalogue.ts';
import { LOGINS } from '../../channels/logins.ts';
import type { Setup } from '../../channels/setup-contract.ts';
import { SETUPS } from '../../channels/setups.ts';
import { faultOf, ok } from '../../checks/finding.ts';
import { PROVIDER_SETUPS } from '../../checks/provider-setups.ts';
import { channelsOf } from '../../config/schema.ts';
import { enginesAtHand } from '../../features/engines/definitions.ts';
import { unusedSkillFolders } from '../../features/skills/shared-folders.ts';
import { clipped } from '../../i18n/format.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import { ROBOT_SETUPS } from '../../notify/setups.ts';
import { isFolder, isWithin, tildePath } from '../../system/paths.ts';
import { loginSection } from '../login.ts';
import { BY_HAND, fillIn, type PromptContext, SKIP } from './form.ts';
import { isOllamaAt, keyVariableOf, MODEL_SECTION, ollamaAddress, providerSection } from './providers.ts';
import type { Choice } from './screen.ts';
import {
  channelSection,
  engineSection,
  folderAt,
  givesSecret,
  NOTICE_CONTENTS,
  rawSection,
  robotSection,
  saveWorkspace,
  type Values,
} from './sections.ts';

const MAX_MODELS = 12;
const ENGINE_CHOICE = 'engine:';

/** Adds the choice that skips a step. It comes first, as "Keep …", if there is a setting to keep. */
function withSkipChoice(
  choices: Choice<string>[],
  present: string | undefined,
  skip: Text = SKIP.label,
): Choice<string>[] {
  const label = present ? t(`Keep ${present}`, `保留 ${present}`) : skip;
  return present ? [{ ...SKIP, label }, ...choices] : [...choices, { ...SKIP, label }];
}

async function pickModel(
  context: PromptContext,
  provider: string,
  catalogue: ProviderCatalogue | undefined,
): Promise<void> {
  const defaultModel = catalogue?.defaultModel();
  const models = [...new Set([defaultModel ?? [], catalogue?.offered ?? []].flat())];
  const label = t('Which model?', '使用哪个模型？');
  const choices = models.slice(0, MAX_MODELS).map(({ id, model }) => ({ value: id, label: verbatim(model) }));
  const another = { value: '', label: t('Another…', '其他…') };
  const picked = choices.length > 0 ? await context.screen.choose(label, [...choices, another]) : '';
  await fillIn(context, MODEL_SECTION, { model: picked || `${provider}/` }, picked !== '');
}

export async function modelStep(context: PromptContext, preset: Values): Promise<void> {
  const { screen, store, home } = context;
  const { providers, defaults } = store.current;
  const ollama = providers.ollama?.baseUrl ?? ollamaAddress(process.env);
  const hasOllama = await isOllamaAt(ollama);
  const written = rawSection(home, 'providers');
  const detected = (name: string): Text | undefined => {
    if (name === 'ollama' && hasOllama) return t('running', '正在运行');
    if (name in written) return t('set up', '已配置');
    return providers[name] && t(`key found in ${keyVariableOf(name)}`, `已在 ${keyVariableOf(name)} 找到密钥`);
  };
  const choices = [...PROVIDER_SETUPS]
    .toSorted(([a], [b]) => Number(!detected(a)) - Number(!detected(b)))
    .map(([value, { name }]) => ({ value, label: joined([name, detected(value)], ' · ') }));
  const engines = enginesAtHand(store.current, home).map(({ name, label }) => ({
    value: ENGINE_CHOICE + name,
    label: t(`${label} · an engine, with its own sign-in`, `${label} · 引擎，沿用它自己的登录`),
  }));
  const engineNow = defaultEngine(store.current);
  const present = engineNow ?? defaults.model ?? Object.keys(written).join(', ');
  const name = await screen.choose(
    t('Where does the model come from?', '使用哪家的模型？'),
    withSkipChoice([...engines, ...choices], present),
  );
  if (name.startsWith(ENGINE_CHOICE)) {
    const engine = name.slice(ENGINE_CHOICE.length);
    await fillIn(context, engineSection(context, engine), { engine }, true);
    return;
  }
  const setup = PROVIDER_SETUPS.get(name);
  if (!setup) return;

  const isFound = name === 'ollama' ? hasOllama : name in providers && !(name in written);
  if (!isFound || name === 'ollama') screen.say(setup.where);
  let catalogue: ProviderCatalogue | undefined;
  const section = providerSection(name, setup.fields, (found) => {
    catalogue = found;
  });
  const variable = isFound && keyVariableOf(name);
  const values = {
    ...setup.fixed,
    ...(name === 'ollama' && !providers.ollama?.baseUrl && { baseUrl: ollama }),
    ...(variable && { apiKey: `\${${variable}}` }),
    ...preset,
  };
  if (!(await fillIn(context, section, values, isFound))) return;
  await pickModel(context, name, catalogue);
  if (engineNow) store.write(['defaults', 'engine'], BUILT_IN_ENGINE);
}

export async function channelStep(context: PromptContext, preset: Values): Promise<void> {
  const { screen, store } = context;
  const channels = channelsOf(store.current);
  const present = [...SETUPS].flatMap(([channel, { name }]) => (channels[channel] ? [name[screen.language]] : []));
  const choices = [...SETUPS].map(([value, { name }]) => ({ value, label: name }));
  const terminalOnly = t('Skip: chat in the terminal', '跳过，先在终端里对话');
  const channel = await screen.choose(
    t('Which chat app will you write from?', '你想用哪个聊天应用？'),
    withSkipChoice(choices, present.join(', '), terminalOnly),
  );
  const setup = SETUPS.get(channel);
  if (setup) await setUpChannel(context, channel, setup, preset);
}

/** By a QR code, by typing the credentials, or whichever the person picks where the app has both. */
export async function setUpChannel(
  context: PromptContext,
  channel: string,
  setup: Setup<unknown>,
  preset: Values,
): Promise<boolean> {
  const { screen, store } = context;
  const byHand = (): Promise<boolean> => {
    screen.say(setup.where);
    return fillIn(context, channelSection(channel, setup), preset);
  };
  if (!LOGINS.has(channel)) return byHand();
  const login = loginSection(context, channel, screen);
  if (setup.fields.length === 0) {
    screen.say(setup.where);
    return fillIn(context, login, preset);
  }
  const scan = { value: 'scan', label: t('Scan a QR code to make one', '扫码创建') };
  const hasKeys = !!channelsOf(store.current)[channel] || givesSecret(setup, preset);
  const how = await screen.choose(
    t('Which bot?', '使用哪个机器人？'),
    [scan, BY_HAND],
    hasKeys ? BY_HAND.value : scan.value,
  );
  return how === scan.value ? fillIn(context, { ...login, byHand }, preset) : byHand();
}

export async function folderStep(context: PromptContext): Promise<void> {
  const { screen, store } = context;
  const here = process.cwd();
  // Files in the project are read without asking, which is too much for a whole home folder.
  const isProject = !isWithin(homedir(), here) && !isWithin(here, context.home);
  const choices = [
    ...(isProject
      ? [{ value: 'here', label: t(`This one: ${tildePath(here)}`, `当前文件夹：${tildePath(here)}`) }]
      : []),
    { value: 'type', label: t('Type a path', '输入路径') },
  ];
  const own = t('Skip: each session gets its own', '跳过，每个会话使用各自的文件夹');
  let choice = await screen.choose(
    t('Which folder should the agent work in?', '让助手在哪个文件夹里工作？'),
    withSkipChoice(choices, store.current.defaults.workspace, own),
  );
  for (; choice !== SKIP.value; choice = 'type') {
    const typed =
      choice === 'here'
        ? here
        : await screen.ask(t('Folder (Enter skips this step)', '文件夹路径（直接回车跳过这一步）'));
    if (!typed) return;
    try {
      const path = folderAt(context, typed);
      const shown = tildePath(path);
      if (
        !isFolder(path) &&
        !(await screen.confirm(t(`There is no folder at ${shown}. Make it?`, `文件夹 ${shown} 不存在，要创建吗？`)))
      )
        continue;
      mkdirSync(path, { recursive: true });
      return screen.report(ok(saveWorkspace(context, path)));
    } catch (error) {
      screen.report(faultOf(error));
    }
  }
}

/** Asks only where another agent has skills that are not in use yet. */
export async function skillsStep({ screen, store }: PromptContext): Promise<void> {
  for (const { folder, names } of unusedSkillFolders(store.current)) {
    const some = clipped(names.join(', '), 80);
    const question = t(`Use the skills in ${folder} too (${some})?`, `也使用 ${folder} 里的技能（${some}）吗？`);
    if (!(await screen.confirm(question))) continue;
    store.append(['skills', 'folders'], folder);
    screen.report(ok(t('They are read from there, and never changed.', '这些技能会从原处读取，不会被改动。')));
  }
}

export async function robotStep(context: PromptContext, preset: Values): Promise<void> {
  const { screen, store } = context;
  const choices = [...ROBOT_SETUPS].map(([value, { name }]) => ({ value, label: name }));
  const present = Object.keys(store.current.notify.targets).join(', ');
  const question = t('Tell a group when a long task ends?', '长任务结束时，要通过群机器人通知吗？');
  const type = await screen.choose(question, withSkipChoice(choices, present), SKIP.value);
  const setup = ROBOT_SETUPS.get(type);
  if (!setup) return;
  screen.say(NOTICE_CONTENTS);
  screen.say(setup.where);
  await fillIn(context, robotSection(type, setup), preset);
}
