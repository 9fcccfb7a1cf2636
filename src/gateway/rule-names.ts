// A rule with a misspelt tool loads and matches nothing, so a `deny` would not protect. The schema cannot see that,
// since only the running gateway knows its tools.
import { nearest } from '../config/nearest.ts';
import { code } from '../i18n/markdown.ts';
import { joined, type Text, t } from '../i18n/text.ts';
import type { Core } from './core.ts';
import type { Feature } from './feature.ts';
import { tellOwners } from './people.ts';

/** A prefix, or a tool of a server or plugin, may match one that is not loaded yet. */
const OPEN_ENDED = /\*$|__/;

function complaintAbout(rule: string, tools: string[]): Text[] {
  const [tool = ''] = rule.split(':');
  if (OPEN_ENDED.test(tool) || tools.includes(tool)) return [];
  const meant = code(rule.replace(tool, nearest(tool, tools) ?? `run_bash:${tool}`));
  return [
    t(
      `⚠️ The rule ${code(rule)} does nothing: no tool is named ${code(tool)}. Did you mean ${meant}?`,
      `⚠️ 规则 ${code(rule)} 不起作用：没有名为 ${code(tool)} 的工具。是不是想写 ${meant}？`,
    ),
  ];
}

export function ruleNames({ config, people, outbox, log, toolbox }: Core): Feature {
  let checked: string[] = [];
  const check = (): void => {
    const { deny, ask, allow } = config().approval;
    const rules = [...new Set([...deny, ...ask, ...allow])];
    const tools = toolbox.names();
    const complaints = rules.flatMap((rule) => (checked.includes(rule) ? [] : complaintAbout(rule, tools)));
    checked = rules;
    if (complaints.length === 0) return;
    const text = joined(complaints);
    log.warn(text.en);
    tellOwners({ people, outbox }, text);
  };
  return { start: check, onConfigChanged: check };
}
