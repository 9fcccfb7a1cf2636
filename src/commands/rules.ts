import { MODE_NAMES } from '../agent/labels.ts';
import { maxMode, type PlainMode } from '../approval/compare-rights.ts';
import type { Verdict } from '../approval/policy.ts';
import { siteOf } from '../approval/sites.ts';
import { faultIn, tidyRule } from '../config/rule.ts';
import type { Config } from '../config/schema.ts';
import { code } from '../i18n/markdown.ts';
import { Problem } from '../i18n/problem.ts';
import { joined, type Text, t, verbatim } from '../i18n/text.ts';
import type { Outgoing } from '../outbox/message.ts';
import type { Command, Invocation } from './contract.ts';
import { firstVerb } from './parse.ts';
import type { CommandParts } from './parts.ts';
import { baseChangeNote, baseNote } from './settings.ts';

const LISTS = { deny: t('Deny', '禁止'), ask: t('Ask', '询问'), allow: t('Allow', '允许') };
type List = keyof typeof LISTS;
const LIST_NAMES = Object.keys(LISTS) as List[];

const USAGE = t(
  'Add: `/rules allow run_bash:npm test` (or `ask`, `deny`)\nRemove: `/rules remove <rule or site>`\nTest: `/rules test git push`',
  '添加：`/rules allow run_bash:npm test`（或 `ask`、`deny`）\n删除：`/rules remove <规则或网站>`\n测试：`/rules test git push`',
);
const ALLOWED_SITES = t('**Allowed sites**, in every mode', '**已允许的网站**（所有模式下都生效）');

type Dependencies = Pick<CommandParts, 'store' | 'settings' | 'toolbox' | 'planner' | 'gate' | 'sites'>;

function noSuchTool(rule: string): Problem {
  const [, tool = '', argument] = /^([\w.-]+)[:(](.+?)(?::\*)?\)?$/s.exec(rule) ?? [];
  if (argument && !/^(bash|sh|shell)$/i.test(tool))
    return new Problem(
      t(
        `There is no tool named ${tool}. The usual ones are run_bash, read_file, write_file and web_fetch; * is any.`,
        `没有名为 ${tool} 的工具。常用的有 run_bash、read_file、write_file 和 web_fetch，* 表示所有工具。`,
      ),
    );
  const suggestion = `run_bash:${argument ?? rule}`;
  return new Problem(
    t(
      `A rule starts with a tool's name. For a command, write ${suggestion}`,
      `规则要以工具名开头。如果是命令，请写成 ${suggestion}`,
    ),
  );
}

export function refuseUnknownTool(rule: string, toolbox: Dependencies['toolbox']): void {
  const [tool = ''] = rule.split(':');
  if (!tool.endsWith('*') && !toolbox.get(tool) && !toolbox.isExternal(tool)) throw noSuchTool(rule);
}

/** A site may be typed as a host name or as a whole URL. */
function parseSite(typed: string): string {
  const address = typed.includes('://') ? typed : `https://${typed}`;
  return URL.canParse(address) ? siteOf(new URL(address)) : typed;
}

/** Says all that would change if a session in `mode` switched to custom mode on that base, for a rule just added. */
function switchOffer(approval: Config['approval'], mode: PlainMode, addedTo: List, added: string): Text {
  const others = (['ask', 'allow'] as const).flatMap((list) =>
    approval[list]
      .filter((rule) => list !== addedTo || rule !== added)
      .map((rule) => t(`${LISTS[list].en}: ${code(rule)}`, `${LISTS[list].zh}：${code(rule)}`)),
  );
  return joined(
    [
      t(
        `Switch to custom mode to use it. The rest still goes as in ${mode} mode.`,
        `切换到自定义模式即可生效，其余操作仍按“${MODE_NAMES[mode].zh}”处理。`,
      ),
      others.length > 0 && joined([t('These idle rules would apply too:', '以下规则也会一并生效：'), ...others]),
      maxMode('custom', { ...approval, base: mode }) !== mode &&
        t(
          'With an Ask rule, agents and automations made in this session can only get ask mode.',
          `有询问规则时，在本会话中创建的助手和自动任务只能使用“${MODE_NAMES.ask.zh}”模式。`,
        ),
      baseChangeNote(approval.base, mode),
    ],
    '\n\n',
  );
}

export function rulesCommand({ store, settings, toolbox, planner, gate, sites }: Dependencies): Command {
  const inactiveNote = ({ session }: Invocation, list: List): Text | false => {
    const mode = settings.mode(session);
    return (
      list !== 'deny' &&
      mode !== 'custom' &&
      t(`(idle in ${mode} mode; see /mode)`, `（在“${MODE_NAMES[mode].zh}”模式下不生效，见 /mode）`)
    );
  };

  const show = (invocation: Invocation): Text => {
    const { approval } = store.current;
    const sections = LIST_NAMES.filter((list) => approval[list].length > 0).map((list) =>
      joined([
        joined([t(`**${LISTS[list].en}**`, `**${LISTS[list].zh}**`), inactiveNote(invocation, list)], ' '),
        ...approval[list].map((rule) => verbatim(code(rule))),
      ]),
    );
    const hosts = sites.list();
    const allowed = hosts.length > 0 && joined([ALLOWED_SITES, ...hosts.map((host) => verbatim(code(host)))]);
    const rules = sections.length > 0 ? sections : [t('No rules yet.', '还没有规则。')];
    return joined([...rules, baseNote(approval.base), allowed, USAGE], '\n\n');
  };

  const add = (invocation: Invocation, list: List, rule: string): Outgoing => {
    refuseUnknownTool(rule, toolbox);
    const fault = faultIn(rule);
    if (fault) throw new Problem(fault);
    if (!store.current.approval[list].includes(rule)) store.append(['approval', list], rule);
    const saved = t(`${LISTS[list].en} rule saved: ${code(rule)}`, `已保存${LISTS[list].zh}规则：${code(rule)}`);
    const mode = settings.mode(invocation.session);
    if (list === 'deny' || mode === 'custom') return { text: saved };
    return {
      text: joined(
        [joined([saved, inactiveNote(invocation, list)], ' '), switchOffer(store.current.approval, mode, list, rule)],
        '\n\n',
      ),
      buttons: [
        [
          {
            label: t('Switch to custom', '切换到自定义模式'),
            short: t('Switch', '切换模式'),
            command: `/mode custom ${mode}`,
          },
        ],
      ],
    };
  };

  const remove = (rule: string): Text => {
    const lists = LIST_NAMES.filter((list) => store.current.approval[list].includes(rule));
    if (lists.length === 0 && !sites.remove(parseSite(rule)))
      throw new Problem(
        t(`There is no rule ${rule}. /rules lists them.`, `没有 ${rule} 这条规则。用 /rules 查看列表。`),
      );
    for (const list of lists) store.write(['approval', list, store.current.approval[list].indexOf(rule)], undefined);
    return t(`Removed: ${code(rule)}`, `已删除：${code(rule)}`);
  };

  const judge = ({ session, chat }: Invocation, text: string): Verdict => {
    const [, name = '', rest = ''] = /^([\w.-]+)(?:[:：\s]|$)\s*(.*)$/s.exec(text) ?? [];
    // An external tool's other effects depend on a real input, so only the effect that all of them have is judged.
    if (toolbox.isExternal(name)) return gate.judge(name, [{ kind: 'external' }], settings.rights(session));
    const namedTool = toolbox.get(name);
    const tool = namedTool ?? toolbox.get('run_bash');
    const input = tool && toolbox.sample(tool, namedTool ? rest || '.' : text);
    try {
      return planner.dryRun(chat, { sessionId: session.id, tool: tool?.name ?? name, input });
    } catch (error) {
      if (error instanceof Problem || !namedTool) throw error;
      const reason = gate.refusedTools(settings.rights(session))(name);
      if (reason) return { kind: 'refuse', reads: false, reason };
      throw new Problem(
        t(
          `No rule refuses ${name} outright. Whether it asks depends on more than can be typed here.`,
          `没有规则直接禁止 ${name}。是否询问取决于完整的参数，无法在这里测试。`,
        ),
      );
    }
  };

  const test = (invocation: Invocation, text: string): Text => {
    const verdict = judge(invocation, /^https?:\/\//i.test(text) ? `web_fetch:${text}` : text);
    if (verdict.kind === 'allow') return t('✅ It would run unasked.', '✅ 会直接执行，不询问。');
    const { en, zh } = verdict.reason;
    return verdict.kind === 'ask'
      ? t(`🔐 It would ask: ${en}.`, `🔐 会先询问：${zh}。`)
      : t(`🚫 It would be refused: ${en}.`, `🚫 会被拒绝：${zh}。`);
  };

  return {
    name: 'rules',
    summary: t('Show, add and test approval rules', '查看、添加和测试审批规则'),
    run: (invocation) => {
      const typed = firstVerb(invocation.args);
      const [verb, rest] = typed[0] === 'add' && typed[1] ? firstVerb(typed[1]) : typed;
      const list = LIST_NAMES.find((name) => name === verb || LISTS[name].zh === verb);
      if (['', 'list', 'show'].includes(verb)) return { text: show(invocation) };
      if (rest && list) return add(invocation, list, tidyRule(rest));
      if (rest && verb === 'delete') return { text: remove(tidyRule(rest)) };
      return { text: rest && verb === 'test' ? test(invocation, rest) : USAGE };
    },
  };
}
