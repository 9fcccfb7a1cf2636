// Asks for a section's fields, tests them, and saves them. After a failure the person decides how to go on.
import type { Field } from '../../channels/setup-contract.ts';
import { type Finding, faultOf } from '../../checks/finding.ts';
import { isSection } from '../../config/fields.ts';
import type { Config } from '../../config/schema.ts';
import { joined, type Text, t } from '../../i18n/text.ts';
import type { Screen } from './screen.ts';
import { type InitContext, preview, type Section, save, type Values, withoutEmpty } from './sections.ts';

export interface PromptContext extends InitContext {
  screen: Screen;
}

export const SKIP = { value: 'skip', label: t('Skip', '跳过') } as const;

export const BY_HAND = {
  value: 'hand',
  label: t('Type the keys of a bot that I have', '手动填写已有机器人的凭据'),
} as const;

const EMPTY_KEEPS = t(' (Enter keeps the present one)', '（回车沿用现有的）');
const MAY_BE_EMPTY = t(' (Enter if there is none)', '（没有则直接回车）');
const EMPTY_SKIPS = t(' (Enter skips this step)', '（直接回车跳过这一步）');

function settingsAt(config: Config, path: string[]): Record<string, unknown> {
  const found = path.reduce<unknown>((section, key) => (isSection(section) ? section[key] : undefined), config);
  return isSection(found) ? found : {};
}

function askField(screen: Screen, field: Field, current: string | undefined): Promise<string> {
  const { label, choices, secret, optional, initial } = field;
  const hinted = (hint: Text | false): Text => joined([label, hint], '');
  const ifEmpty = optional ? MAY_BE_EMPTY : EMPTY_SKIPS;
  if (choices) return screen.choose(label, choices, current);
  if (secret) return screen.askSecret(hinted(current ? EMPTY_KEEPS : ifEmpty));
  return screen.ask(hinted(!current && !initial && ifEmpty), current ?? initial);
}

/** Only what changed, so that a `${…}` in the file stays. Nothing if a needed field was left empty. */
async function askFields(
  { screen, store }: PromptContext,
  { path, fields }: Section,
  values: Values,
): Promise<Values | undefined> {
  const current = { ...settingsAt(store.current, path), ...values };
  const answers = { ...values };
  let addressChanged = false;
  for (const field of fields) {
    const { key, secret, optional, choices } = field;
    // If the address changed, the old key must not be sent to the new one.
    const old: string | undefined = secret && addressChanged ? undefined : current[key]?.toString();
    // A value that is not one of the choices, such as a custom address, is kept.
    const isCustomValue = old && choices && !choices.some(({ value }) => value === old);
    if (isCustomValue) continue;
    const answer: string = (await askField(screen, field, old)) || (secret && old) || '';
    if (!answer && !optional) return undefined;
    if (answer && answer !== old) answers[key] = answer;
    addressChanged ||= key === 'baseUrl' && answer !== old;
  }
  return answers;
}

async function testValues(
  context: PromptContext,
  section: Section,
  values: Values,
): Promise<Finding & { isValid?: boolean }> {
  try {
    const config = preview(context, section.path, values, section.placeholders);
    const test = (): Promise<Finding> => section.test(config, values);
    return {
      ...(await (section.isLogin ? test() : context.screen.withSpinner(t('Testing', '正在测试'), test))),
      isValid: true,
    };
  } catch (error) {
    return faultOf(error);
  }
}

/** Resolves to whether the section was saved. With `skipQuestions`, the first attempt asks nothing. */
export async function fillIn(
  context: PromptContext,
  section: Section,
  preset: Values,
  skipQuestions = false,
): Promise<boolean> {
  const { screen } = context;
  let values = skipQuestions ? preset : await askFields(context, section, preset);
  while (values) {
    const { isValid = false, ...finding } = await testValues(context, section, values);
    screen.report(finding);
    const hasPassed = finding.level === 'ok' || finding.level === 'note';
    const wantsProxy = !section.isLocal && (finding.unreachable === true || 'proxy' in values);
    const next = hasPassed
      ? 'save'
      : await screen.choose(t('What now?', '接下来怎么做？'), [
          wantsProxy && { value: 'proxy', label: t('Use a proxy', '使用代理') },
          section.fields.length > 0 && { value: 'retype', label: t('Enter it again', '重新填写') },
          isValid && { value: 'retry', label: t('Test again', '再试一次') },
          isValid &&
            !section.isLogin && { value: 'save', label: t('Save it anyway, and go on', '仍然保存，继续下一步') },
          !!section.byHand && BY_HAND,
          { value: 'skip', label: t('Go on without it', '不保存，继续下一步') },
        ]);
    if (next === 'skip') break;
    if (next === BY_HAND.value && section.byHand) return section.byHand();
    if (next === 'save') {
      save(context, section.path, values);
      return true;
    }
    if (next === 'retype') values = await askFields(context, section, values);
    else if (next === 'proxy') {
      const proxy = await screen.ask(t('HTTP proxy, such as 127.0.0.1:7890', 'HTTP 代理地址，例如 127.0.0.1:7890'));
      values = withoutEmpty({ ...values, proxy });
    }
  }
  return false;
}
