// The card for a permission request of Claude Code or Codex. Every field of the input is on it somewhere.
import { z } from 'zod';
import { planHeading } from '../../agent/tools/propose-plan.ts';
import { clipped } from '../../i18n/format.ts';
import { code, plain } from '../../i18n/markdown.ts';
import { type Text, t, verbatim } from '../../i18n/text.ts';
import { tildePath } from '../../system/paths.ts';
import { defineTool, type Preview } from '../../tools/contract.ts';
import { diffOf } from '../../tools/files/diff.ts';

const bash = z.looseObject({ command: z.string().min(1), description: z.string().nullish() });
const write = z.looseObject({ file_path: z.string(), content: z.string() });
const edit = z.looseObject({ file_path: z.string(), old_string: z.string(), new_string: z.string() });
const patch = z.looseObject({ command: z.string().trim().startsWith('*** Begin Patch') });

const PATCHED_FILE = /^\*\*\* (Add|Update|Delete) File: (.*)$/gm;
const SIGNS: Record<string, string> = { Add: '+++ new file', Update: '---', Delete: '--- deleted' };

interface RequestCard {
  title: Text;
  subject: string;
  block(): Preview['block'] | Promise<Preview['block']>;
  lines: Text[];
  /** The fields that are shown nowhere else. */
  rest: object;
}

/** Codex's patch is a diff already, between headings of its own. */
function patchCard({ command, ...rest }: z.infer<typeof patch>): RequestCard {
  const paths = [...command.matchAll(PATCHED_FILE)].map(([, , path = '']) => tildePath(path));
  const text = command
    .replace(/^\*\*\* (Begin Patch|End Patch|End of File)$\n?/gm, '')
    .replace(PATCHED_FILE, (_, verb: string, path: string) => `${SIGNS[verb]} ${path}`)
    .replace(/^\*\*\* Move to: /gm, '+++ moved to ');
  return {
    title: t('Edit files', '修改文件'),
    subject: paths.join(', '),
    block: () => ({ language: 'diff', text: text.trimEnd() }),
    lines: [],
    rest,
  };
}

function cardFor(tool: string, input: unknown): RequestCard {
  const patching = tool === 'apply_patch' && patch.safeParse(input).data;
  if (patching) return patchCard(patching);
  const running = tool === 'Bash' && bash.safeParse(input).data;
  if (running) {
    const { command, description, ...rest } = running;
    const purpose = plain(clipped(description ?? '', 200));
    return {
      title: t('Run a command', '运行命令'),
      subject: command,
      block: () => ({ language: 'sh', text: command }),
      lines: purpose ? [t(`It says: ${purpose}`, `它的说明：${purpose}`)] : [],
      rest,
    };
  }
  const writing = tool === 'Write' && write.safeParse(input).data;
  if (writing) {
    const { file_path: path, content, ...rest } = writing;
    const file = code(tildePath(path));
    return {
      title: t('Write a file', '写入文件'),
      subject: path,
      block: async () => (content ? { language: 'diff', text: (await diffOf('', content)).text } : undefined),
      lines: [
        content
          ? t(`${file} will hold only this:`, `${file} 的全部内容将是：`)
          : t(`${file} will be empty.`, `${file} 将是空文件。`),
      ],
      rest,
    };
  }
  const editing = tool === 'Edit' && edit.safeParse(input).data;
  if (editing) {
    const { file_path: path, old_string: before, new_string: after, ...rest } = editing;
    // Its line numbers would count from the start of the fragment, not of the file.
    const diff = async (): Promise<string> =>
      (await diffOf(before, after)).text.replace(/^@@.*\n/, '').replace(/^@@.*/gm, '@@');
    return {
      title: t('Edit a file', '修改文件'),
      subject: path,
      block: async () => ({ language: 'diff', text: await diff() }),
      lines: [verbatim(code(tildePath(path)))],
      rest: { ...rest, replace_all: rest.replace_all || undefined },
    };
  }
  const name = clipped(tool, 100);
  return {
    title: t('Use a tool', '使用工具'),
    subject: name,
    block: () => ({ language: 'json', text: JSON.stringify(input ?? {}, null, 1) }),
    lines: [t(`Tool: ${code(name)}`, `工具：${code(name)}`)],
    rest: {},
  };
}

export const hookPermission = defineTool({
  name: 'hook_permission',
  description: "Puts another agent's permission request to the owner.",
  input: z.object({ tool: z.string(), input: z.unknown(), cwd: z.string(), project: z.string() }),
  externalOnly: true,
  plan: ({ tool, input, cwd, project }) => {
    const { title, subject, block, lines, rest } = cardFor(tool, input);
    const others = Object.entries(rest).flatMap(([key, value]) =>
      value === undefined ? [] : [verbatim(code(`${key}: ${JSON.stringify(value)}`))],
    );
    const folder = code(tildePath(cwd));
    const place = t(`In ${folder}`, `位于 ${folder}`);
    return {
      title: t(`${project}: ${title.en}`, `${project}：${title.zh}`),
      subject,
      effects: [{ kind: 'consent' }],
      atomic: true,
      preview: async () => ({ block: await block(), lines: [place, ...others, ...lines] }),
      run: () => ({ text: 'Approved.' }),
    };
  },
});

export const hookPlan = defineTool({
  name: 'hook_plan',
  description: "Puts another agent's plan to the owner.",
  input: z.object({ plan: z.string().trim().min(1), project: z.string() }),
  externalOnly: true,
  editable: 'plan',
  plan: ({ plan, project }) => ({
    title: t(`${project}: Plan`, `${project}：计划`),
    subject: planHeading(plan),
    effects: [{ kind: 'plan', text: plan }],
    atomic: true,
    preview: () => ({}),
    run: () => ({ text: 'Approved.' }),
  }),
});
