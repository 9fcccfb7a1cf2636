// An approval rule as people write it. One that can never match is refused, because such a deny rule only seems to
// protect.
import { z } from 'zod';
import { type Text, t } from '../i18n/text.ts';
import { type Advice, tidied } from './fields.ts';

/** A phone's colon or quotes, or a pasted no-break space, would leave a deny rule that looks right and matches nothing. */
export function tidyRule(typed: string): string {
  return (
    typed
      .replace(/(?<!\s)\s*[:：]\s*/, ':')
      .replaceAll('\u00a0', ' ')
      // Around a program's path, straight quotes keep its spaces inside one word.
      .replace(/^(?!run_bash:["'][/~.])([^:]*:)["'“‘「]([^"'“”‘’「」]+)["'”’」]$/, '$1$2')
  );
}

/** A `*` is a wildcard only at the end, or for the subdomains of a web address. */
function hasDeadWildcard(rule: string): boolean {
  const subdomains = /^(web_(fetch|\*)|browser):(https?:\/\/)?\*\.|^[^:]*:https?:\/\/\*\./;
  return /^[^:]*:.*\*[^*]/s.test(rule.replace(subdomains, ':'));
}

const MALFORMED = t(
  'A rule is a tool (write_file) or a prefix (mcp__*), then an optional ":" and the start of its argument (run_bash:npm test).',
  '规则是工具名（write_file）或前缀（mcp__*），后面可加英文冒号和参数的开头（run_bash:npm test）。',
);
const DEAD_WILDCARD = t(
  'A rule matches the start of a command or path, so * works only at its end. Write out how the command or path begins.',
  '规则匹配的是命令或路径的开头，所以 * 只能放在末尾。请写出命令或路径的开头部分。',
);

export function faultIn(rule: string): Text | undefined {
  if (!/^([\w.-]+\*?|\*)(:.+)?$/s.test(rule)) return MALFORMED;
  return hasDeadWildcard(rule) ? DEAD_WILDCARD : undefined;
}

export const rule = tidied(
  z.string().superRefine((value, context) => {
    const advice = faultIn(value);
    if (advice) context.addIssue({ code: 'custom', params: { advice } satisfies Advice });
  }),
  tidyRule,
);
