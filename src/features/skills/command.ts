import type { Command, Reply } from '../../commands/contract.ts';
import { firstVerb, typedPath } from '../../commands/parse.ts';
import { clipped } from '../../i18n/format.ts';
import { code, fenced, plain, plainText } from '../../i18n/markdown.ts';
import { Problem } from '../../i18n/problem.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import type { Outgoing } from '../../outbox/message.ts';
import { tildePath } from '../../system/paths.ts';
import { hasVault, type SkillDependencies, usableSkills } from './catalogue.ts';
import { type BrokenSkill, findByName, keyOf, readSkillFile, removeSkill, type Skill } from './library.ts';
import { promptLine, promptsFor } from './prompts.ts';
import { unusedSkillFolders } from './shared-folders.ts';

const USAGE = t(
  '`/skills show <name>`\n`/skills delete <name>`',
  '`/skills show <名称>` 查看\n`/skills delete <名称>` 删除',
);
const PRIVATE_ONLY = t('Use /skills in a private chat for your own skills.', '你自己的技能请在私聊中用 /skills 管理。');

/** A skill's own description is written for the model, in one language. */
export const BUILT_IN: Record<string, Text> = {
  'check-chart': t('Checks a chart or map before sending it.', '发送图表或地图前先检查一遍。'),
  excel: t('Makes and changes Excel workbooks.', '制作和修改 Excel 表格。'),
  'explain-with-flowchart': t('Draws how a task was done.', '用流程图说明任务是怎么完成的。'),
  'markdown-notes': t('Finds, writes and links your notes.', '查找、撰写和关联你的笔记。'),
  'nodgate-manual': t('Answers questions about Nodgate from its manual.', '根据手册回答关于 Nodgate 的问题。'),
  pdf: t('Makes, joins, splits and fills in PDFs.', '制作、合并、拆分和填写 PDF。'),
  powerpoint: t('Makes and changes slides.', '制作和修改 PPT。'),
  word: t('Makes and changes Word documents.', '制作和修改 Word 文档。'),
};

function skillLine({ name, description, origin }: Skill): Text {
  const summary = origin === 'built-in' && BUILT_IN[name];
  const words = summary
    ? t(` (built in) ${summary.en}`, `（内置）${summary.zh}`)
    : verbatim(` ${plain(clipped(description, 100))}`);
  return joined([verbatim(`- ${code(name)}`), words], '');
}

function brokenLine({ folder, fault }: BrokenSkill): Text {
  const path = code(tildePath(folder));
  return joined([t(`⚠️ ${path} is not used. `, `⚠️ ${path} 未启用：`), plainText(fault)], '');
}

function unusedLine({ folder }: { folder: string }): Text {
  return t(
    `There are more skills in ${code(folder)}. To use them, add it to \`skills.folders\` in the config.`,
    `${code(folder)} 里还有技能。要使用它们，请把这个文件夹加到配置的 \`skills.folders\` 中。`,
  );
}

function requireSkill<Entry extends Skill | BrokenSkill>(entries: Entry[], name: string): Entry {
  const entry = findByName(entries, name);
  if (entry) return entry;
  const typed = clipped(name, 70);
  throw new Problem(
    t(`No skill is named "${typed}". /skills lists them.`, `没有名为“${typed}”的技能。用 /skills 查看列表。`),
  );
}

/** A name that two of the user's own skills share chooses neither. Their folders do. */
function chooseToDelete(entries: (Skill | BrokenSkill)[], typed: string): Skill | BrokenSkill {
  const byFolder = entries.find(({ folder }) => folder === typedPath(typed));
  const own = entries.filter(({ name, origin }) => origin === 'own' && keyOf(name) === keyOf(typed));
  if (byFolder || own.length < 2) return byFolder ?? own[0] ?? requireSkill(entries, typed);
  const commands = own.map(({ folder }) => `/skills delete ${tildePath(folder)}`).join('\n');
  throw new Problem(
    t(
      `Several skills have that name. Give the folder:\n${commands}`,
      `有多个技能叫这个名字，请指明文件夹：\n${commands}`,
    ),
  );
}

function deletion({ name, folder, origin }: Skill | BrokenSkill): Reply {
  const path = tildePath(folder);
  if (origin === 'built-in')
    throw new Problem(t(`${name} is built in, and cannot be deleted.`, `${name} 是内置技能，不能删除。`));
  if (origin === 'added') {
    throw new Problem(
      t(
        `${path} is only read. Delete it yourself, or change skills.folders in the config.`,
        `${path} 只供读取。请手动删除，或修改配置中的 skills.folders。`,
      ),
    );
  }
  return {
    later: async () => {
      await removeSkill(folder);
      return { text: t(`Deleted ${code(path)}.`, `已删除 ${code(path)}。`) };
    },
  };
}

export function skillsCommand(deps: SkillDependencies): Command {
  const { library, config } = deps;
  return {
    name: 'skills',
    summary: t('List, show or delete skills', '查看或删除技能'),
    run: ({ args, direct }) => {
      const index = library.fresh();
      // Anyone in a group can read the reply.
      const skills = usableSkills(index, direct ? 'private' : 'guest', hasVault(config()));
      const broken = direct ? index.broken : [];
      const [verb, rest] = firstVerb(args);
      if (verb === 'delete' && rest) {
        if (!direct) return { text: PRIVATE_ONLY };
        return deletion(chooseToDelete([...index.skills, ...broken], rest));
      }
      const name = ['list', 'show', 'delete'].includes(verb) ? rest : args;
      const { known, discover } = promptsFor(deps, direct ? 'private' : 'guest');
      const prompt = findByName(known, name);
      if (prompt) return { text: promptLine(prompt) };
      if (name) {
        const entry = requireSkill([...skills, ...broken], name);
        return {
          text:
            'fault' in entry ? brokenLine(entry) : verbatim(fenced(readSkillFile(entry.folder).replaceAll('\r', ''))),
        };
      }
      const listed = (prompts: Text[]): Outgoing => {
        const unused = direct ? unusedSkillFolders(config()).map(unusedLine) : [];
        const list = joined([t('**Skills**', '**技能**'), ...skills.map(skillLine), ...prompts]);
        const text = joined([list, ...broken.map(brokenLine), ...unused, direct ? USAGE : PRIVATE_ONLY], '\n\n');
        return { text, incidental: true };
      };
      return discover ? { later: async () => listed((await discover()).map(promptLine)) } : listed([]);
    },
  };
}
