// An approval rule as people write it. One that could never match is refused: a dead deny rule is worse than none.
import { z } from 'zod';
import { advise, tidied } from './fields.ts';

/** A phone's colon or quotes, or a pasted no-break space, would leave a deny rule that looks right and matches nothing. */
export function tidyRule(typed: string): string {
  return (
    typed
      .replace(/\s*[:：]\s*/, ':')
      .replaceAll('\u00a0', ' ')
      // Around a program's path, straight quotes keep its spaces inside one word.
      .replace(/^(?!run_bash:["'][/~.])([^:]*:)["'“‘「]([^"'“”‘’「」]+)["'”’」]$/, '$1$2')
  );
}

/** A `*` before the end is no wildcard. It can only be a command's own glob, or a web address's subdomains. */
function hasDeadWildcard(rule: string): boolean {
  const [, tool = '', argument = ''] = /^([^:]*):(.*?)\**$/s.exec(rule) ?? [];
  if (tool === 'run_bash' || /^\w+ /.test(argument)) return / \* /.test(argument) || argument.startsWith('*');
  const isWeb = /^(web_fetch|browser)$/.test(tool) || /^https?:|^\*\.[\w-]+\.\w/.test(argument);
  return (isWeb ? argument.replace(/^(https?:\/\/)?\*\./, '') : argument).includes('*');
}

export const rule = tidied(
  z
    .string()
    .refine(
      (value) => /^([\w.-]+\*?|\*)(:.+)?$/s.test(value),
      advise(
        'A rule is a tool (write_file) or a prefix (mcp__*), then an optional ":" and the start of its argument (run_bash:npm test).',
        '规则是工具名（write_file）或前缀（mcp__*），后面可加英文冒号和参数的开头（run_bash:npm test）。',
      ),
    )
    .refine(
      (value) => !hasDeadWildcard(value),
      advise(
        'A rule matches the start of a command or path, so * works only at its end. Name the file or its folder.',
        '规则匹配的是命令或路径的开头，所以 * 只能放在末尾。请写出具体的文件或它所在的文件夹。',
      ),
    ),
  tidyRule,
);
