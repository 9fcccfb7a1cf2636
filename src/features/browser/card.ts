// What a card says about the browser. Labels are the page's own words, so they stay inside code spans.
import { clipped } from '../../i18n/format.ts';
import { code } from '../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import type { Audience, Fetch, Preview } from '../../tools/contract.ts';
import type { Scene, Step, Target } from './protocol.ts';

export const LOGGED_IN = t('In your own browser, logged in as you.', '使用你自己的浏览器，带有你的登录状态。');

/** A longer text goes in the card's block. */
const LONGEST_INLINE = 80;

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

const address = (url: string): string => code(clipped(url, 200));
const isLong = ({ text = '' }: Step): boolean => text.length > LONGEST_INLINE || text.includes('\n');
const siteOf = (url: string): string => (URL.canParse(url) ? new URL(url).host : url);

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

function deed(step: Step, target: Target): Text {
  const { en, zh } = nameOf(target);
  const text = isLong(step) ? t('the text above', '上方的文字') : verbatim(code(step.text ?? ''));
  if (step.action === 'click') return t(`${clickVerb(target).en} ${en}`, `${clickVerb(target).zh}${zh}`);
  if (step.action === 'key') return t(`Press ${text.en} in ${en}`, `在${zh} 按 ${text.zh}`);
  if (step.action === 'select') return t(`Choose ${text.en} in ${en}`, `在${zh} 选择 ${text.zh}`);
  return step.text ? t(`Type ${text.en} into ${en}`, `在${zh} 输入 ${text.zh}`) : t(`Clear ${en}`, `清空${zh}`);
}

function stepLine(step: Step, target: Target, page: string): Text {
  const [frame, to] = [siteOf(target.within), address(target.leadsTo)];
  const submits = target.role === 'button' || (step.action === 'key' && !!step.text?.endsWith('Enter'));
  const isElsewhere = !target.inForm || (submits && siteOf(target.leadsTo) !== siteOf(page));
  return joined(
    [
      deed(step, target),
      !!frame && frame !== siteOf(page) && t(`, in a frame from ${code(frame)}`, `（位于 ${code(frame)} 的内嵌页面）`),
      !!target.leadsTo && isElsewhere && t(`, which goes to ${to}`, `，会前往 ${to}`),
      step.accept && t(', and answer OK if it asks to confirm', '，页面要求确认时选“确定”'),
    ],
    '',
  );
}

/** A password can also be entered key by key. Its length is hidden too. */
function withoutPassword(step: Step, target: Target | undefined): Step {
  const isEntry = step.action === 'type' || (step.action === 'key' && !/^(Enter|Tab)$/.test(step.text ?? ''));
  return target?.isPassword && isEntry && step.text ? { ...step, text: '••••••' } : step;
}

/** Everyone in a group reads a card, so only a private chat's shows what goes into a password field. */
export function stepsPreview(given: Step[], scene: Scene, own: boolean, audience: Audience): Preview {
  const steps = audience === 'private' ? given : given.map((step, at) => withoutPassword(step, scene.targets[at]));
  const number = (at: number): string => (steps.length > 1 ? `(${at + 1}) ` : '');
  const lines = scene.targets.flatMap((target, at) => {
    const step = steps[at];
    return step ? joined([verbatim(number(at)), stepLine(step, target, scene.url)], '') : [];
  });
  // Among several steps a text is quoted, so that it cannot pass for another step's.
  const shown = (text = ''): string => (steps.length > 1 ? JSON.stringify(text) : text);
  const long = steps.flatMap((step, at) => (isLong(step) ? number(at) + shown(step.text) : []));
  return {
    block: long.length > 0 ? { language: 'text', text: long.join('\n\n') } : undefined,
    lines: [t(`On ${address(scene.url)}`, `页面：${address(scene.url)}`), ...(own ? [LOGGED_IN] : []), ...lines],
    fingerprint: JSON.stringify([scene, given]),
  };
}

export function openPreview(url: URL, also: Fetch[], found: Fetch[], own: boolean): Preview {
  const places = found.flatMap(({ url: to, addresses = [] }) => {
    const { hostname } = new URL(to);
    const [name, at] = [code(clipped(hostname, 100)), addresses.map(code).join(', ')];
    return [
      to !== url.href && t(`Leads to ${code(to)}`, `会跳转到 ${code(to)}`),
      !!at && !addresses.includes(hostname) && t(`${name} is at ${at}`, `${name} 指向 ${at}`),
    ];
  });
  const others = also.map(({ url: to }) => t(`The page may also reach ${code(to)}`, `页面还可以访问 ${code(to)}`));
  return {
    block: { language: 'text', text: url.href },
    lines: [own && LOGGED_IN, ...others, ...places].filter((line) => line !== false),
  };
}
