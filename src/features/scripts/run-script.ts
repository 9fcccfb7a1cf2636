import { z } from 'zod';
import type { Core } from '../../gateway/core.ts';
import { clipped, duration } from '../../i18n/format.ts';
import { code as codeSpan, plain } from '../../i18n/markdown.ts';
import { Problem } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import { commandLine } from '../../system/command-line.ts';
import { machineSandbox, type Sandbox } from '../../system/sandbox/probe.ts';
import { defineTool, type Effect, type Preview, type Tool } from '../../tools/contract.ts';
import { sandboxRequired } from '../../tools/shell/confinement.ts';
import { LANGUAGES, runsOnWindows } from './languages.ts';
import { machineOf } from './machine.ts';

const DEFAULT_SECONDS = 30;
const MAX_SECONDS = 1800;

/** The usual ways to automate an office program. None is reachable from the sandbox, so the script is refused early. */
const DRIVES_OFFICE =
  /\b(Excel|Word|PowerPoint|Outlook|KWPS|KET|KWPP)\.Application\b|\b(import|from) +(xlwings|docx2pdf|uno)\b|tell application \\?"(Microsoft|Pages|Numbers|Keynote)|\b(soffice|libreoffice)\b.{0,40}--(headless|convert-to|accept)/i;

const ON_WINDOWS = t('Programs of Windows run outside the sandbox.', 'Windows 程序只能在沙箱之外运行。');

const schema = z.object({
  language: z.enum(LANGUAGES),
  code: z.string(),
  network: z.boolean().optional(),
  timeout_seconds: z.number().positive().optional().describe(`Default ${DEFAULT_SECONDS}`),
  skill: z.string().optional().describe('Puts its files at ./skill/'),
});
type Input = z.infer<typeof schema>;

function checkCode(code: string): void {
  if (!code.trim()) throw new Problem(t('The script is empty. Give its code.', '脚本为空，请给出代码。'));
  if (!DRIVES_OFFICE.test(code)) return;
  throw new Problem(
    t(
      'A script may not drive office programs. Work on the file with a library, such as openpyxl or python-docx.',
      '脚本不能操控办公软件。请用 openpyxl、python-docx 等库直接处理文件。',
    ),
  );
}

function effectsOf({ language, code, network = false }: Input, sandbox: Sandbox, cwd: string): Effect[] {
  if (sandbox.works) return [{ kind: 'script', network }];
  // A command that starts an interpreter never counts as read-only, and rules still see the commands in a shell script.
  const command = commandLine(language === 'bash' ? ['bash', '-c', code] : [language, 'script']);
  return [{ kind: 'shell', command, cwd }, ...(network ? [{ kind: 'script', network } as const] : [])];
}

function sandboxLines(sandbox: Sandbox, network: boolean | undefined): Text[] {
  if (!sandbox.works) {
    return [
      t(
        '⚠️ **No sandbox**: it runs as an ordinary command, with your full power.',
        '⚠️ **没有沙箱**：将作为普通命令运行，拥有你的全部权限。',
      ),
      t(plain(sandbox.problem.en), plain(sandbox.problem.zh)),
    ];
  }
  return [
    network
      ? t(
          "In the sandbox, **with network**: it could send out what is in the session's folders, and reach local services.",
          '在沙箱中运行，**可以联网**：可能把本会话能读取的文件发送出去，也能访问本机和内网的服务。',
        )
      : t('In the sandbox, with no network.', '在沙箱中运行，不能联网。'),
  ];
}

function previewOf({ language, code, network, skill }: Input, sandbox: Sandbox, seconds: number): Preview {
  const limit = duration(seconds * 1000);
  const lines = sandboxLines(sandbox, network);
  if (skill) lines.push(t(`With the files of skill ${codeSpan(skill)}`, `附带技能 ${codeSpan(skill)} 的文件`));
  if (seconds > DEFAULT_SECONDS) lines.push(t(`For up to ${limit.en}`, `最长运行 ${limit.zh}`));
  return { block: { language: language === 'node' ? 'js' : language, text: code }, lines };
}

export function runScript(
  deps: Pick<Core, 'home' | 'config' | 'env' | 'gate' | 'services' | 'db' | 'files' | 'turns'>,
): Tool {
  return defineTool({
    name: 'run_script',
    description:
      'Run code in a sandbox, in an empty folder. Only network needs approval. It reads files in scope by absolute path, and cannot change them. Files in ./out/ go to output/; a rerun replaces them.',
    input: schema,
    listed: true,
    editable: 'code',
    covers: t('any script without a sandbox', '任何不在沙箱中的脚本'),
    plan(input, context) {
      const { language, code, network = false, skill } = input;
      checkCode(code);
      const { env } = machineOf(deps);
      const sandbox: Sandbox = runsOnWindows(language, env)
        ? { works: false, problem: ON_WINDOWS }
        : machineSandbox(env);
      if (!sandbox.works && deps.config().sandbox.commands) throw sandboxRequired(sandbox.problem);
      const skillFolder = skill ? deps.services.skillFolder?.(skill, context.audience) : undefined;
      if (skill && !skillFolder) {
        throw new Problem(t('No skill has that name. load_skill finds them.', '没有这个技能，可用 load_skill 查找。'));
      }
      const seconds = Math.min(input.timeout_seconds ?? DEFAULT_SECONDS, MAX_SECONDS);
      const script = { language, code, network, seconds, skillFolder, sandbox: sandbox.works ? sandbox : undefined };
      return {
        title: t('Run a script', '运行脚本'),
        subject: `${language}: ${clipped(code.trim(), 200)}`,
        effects: effectsOf(input, sandbox, context.folder),
        preview: () => previewOf(input, sandbox, seconds),
        run: async (signal) => (await import('./run.ts')).run(script, context, deps, signal),
      };
    },
  });
}
