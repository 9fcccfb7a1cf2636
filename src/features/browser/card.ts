// The browser's approval cards. Labels are text from the page, so they stay inside code spans.
import { clipped } from '../../i18n/format.ts';
import { code } from '../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import type { Audience, Fetch, Preview } from '../../tools/contract.ts';
import type { PageState, Step, Target } from './protocol.ts';

export const LOGGED_IN = t('In your own browser, logged in as you.', '使用你自己的浏览器，带有你的登录状态。');

/** A longer text goes in the card's block. */
const MAX_INLINE_CHARS = 80;

const ROLES: Record<string, Text> = {
  button: t('button', '按钮'),
  link: t('link', '链接'),
  textbox: t('text box', '输入框'),
  searchbox: t('search box', '搜索框'),
  spinbutton: t('number box', '数字框'),
  combobox: t('list', '下拉框'),
  listbox: t('list', '列表'),
  checkbox: t('checkbox', '复选框'),
  menuitemcheckbox: t('menu item', '菜单项'),
  switch: t('switch', '开关'),
  radio: t('radio button', '单选框'),
  option: t('option', '选项'),
  tab: t('tab', '标签页'),
  menuitem: t('menu item', '菜单项'),
  generic: t('element', '元素'),
};

const urlSpan = (url: string): string => code(clipped(url, 200));
const isLong = ({ text = '' }: Step): boolean => text.length > MAX_INLINE_CHARS || text.includes('\n');
const hostOf = (url: string): string => (URL.canParse(url) ? new URL(url).host : url);

function nameOf({ role, label }: Target): Text {
  const kind = ROLES[role] ?? verbatim(role);
  const name = code(clipped(label, 100));
  return label ? t(`${kind.en} ${name}`, `${kind.zh} ${name}`) : t(`an unlabelled ${kind.en}`, `无名称的${kind.zh}`);
}

function clickVerb({ role, isOn }: Target): Text {
  if (isOn === undefined) return t('Click', '点击');
  if (role === 'switch') return isOn ? t('Turn off', '关闭') : t('Turn on', '打开');
  return isOn ? t('Untick', '取消勾选') : t('Tick', '勾选');
}

function describeStep(step: Step, target: Target): Text {
  const { en, zh } = nameOf(target);
  const text = isLong(step) ? t('the text above', '上方的文字') : verbatim(code(step.text ?? ''));
  if (step.action === 'click') return t(`${clickVerb(target).en} ${en}`, `${clickVerb(target).zh}${zh}`);
  if (step.action === 'key') return t(`Press ${text.en} in ${en}`, `在${zh} 按 ${text.zh}`);
  if (step.action === 'select') return t(`Choose ${text.en} in ${en}`, `在${zh} 选择 ${text.zh}`);
  return step.text ? t(`Type ${text.en} into ${en}`, `在${zh} 输入 ${text.zh}`) : t(`Clear ${en}`, `清空${zh}`);
}

function stepLine(step: Step, target: Target, page: string): Text {
  const [frame, to] = [hostOf(target.within), urlSpan(target.leadsTo)];
  const submits = target.role === 'button' || (step.action === 'key' && !!step.text?.endsWith('Enter'));
  const isElsewhere = !target.inForm || (submits && hostOf(target.leadsTo) !== hostOf(page));
  return joined(
    [
      describeStep(step, target),
      !!frame && frame !== hostOf(page) && t(`, in a frame from ${code(frame)}`, `（位于 ${code(frame)} 的内嵌页面）`),
      !!target.leadsTo && isElsewhere && t(`, which goes to ${to}`, `，会前往 ${to}`),
      step.accept && t(', and answer OK if it asks to confirm', '，页面要求确认时选“确定”'),
    ],
    '',
  );
}

/** Hides what goes into a password field, and its length. That includes a password entered key by key. */
function withoutPassword(step: Step, target: Target | undefined): Step {
  const isEntry = step.action === 'type' || (step.action === 'key' && !/^(Enter|Tab)$/.test(step.text ?? ''));
  return target?.isPassword && isEntry && step.text ? { ...step, text: '••••••' } : step;
}

/** Everyone in a group can read a card, so passwords are shown only in a private chat. */
export function stepsPreview(given: Step[], state: PageState, own: boolean, audience: Audience): Preview {
  const steps =
    audience === 'private' ? given : given.map((step, index) => withoutPassword(step, state.targets[index]));
  const number = (index: number): string => (steps.length > 1 ? `(${index + 1}) ` : '');
  const lines = state.targets.flatMap((target, index) => {
    const step = steps[index];
    return step ? joined([verbatim(number(index)), stepLine(step, target, state.url)], '') : [];
  });
  // With several steps, each text is quoted, so that it cannot be mistaken for another step's text.
  const shown = (text = ''): string => (steps.length > 1 ? JSON.stringify(text) : text);
  const long = steps.flatMap((step, index) => (isLong(step) ? number(index) + shown(step.text) : []));
  return {
    block: long.length > 0 ? { language: 'text', text: long.join('\n\n') } : undefined,
    lines: [t(`On ${urlSpan(state.url)}`, `页面：${urlSpan(state.url)}`), ...(own ? [LOGGED_IN] : []), ...lines],
    fingerprint: JSON.stringify([state, given]),
  };
}

export function openPreview(url: URL, also: Fetch[], found: Fetch[], own: boolean): Preview {
  const places = found.flatMap(({ url: to, addresses = [] }) => {
    const { hostname } = new URL(to);
    const [name, ips] = [code(clipped(hostname, 100)), addresses.map(code).join(', ')];
    return [
      to !== url.href && t(`Leads to ${code(to)}`, `会跳转到 ${code(to)}`),
      !!ips && !addresses.includes(hostname) && t(`${name} is at ${ips}`, `${name} 指向 ${ips}`),
    ];
  });
  const others = also.map(({ url: to }) => t(`The page may also reach ${code(to)}`, `页面还可以访问 ${code(to)}`));
  return {
    block: { language: 'text', text: url.href },
    lines: [own && LOGGED_IN, ...others, ...places].filter((line) => line !== false),
  };
}
