// Says what a command line does, for the reason on its card. It only describes: nothing is allowed by it. Pure.
import { type Text, t } from '../../i18n/text.ts';
import type { Call, ShellAnalysis } from './analysis.ts';
import { type GitCall, gitCallOf, mayRunProgram } from './git/changes.ts';
import { names } from './names.ts';
import { defineFlags, parseOptions } from './programs/options.ts';
import { toolBehindRunner } from './programs/runners.ts';
import { sedOnlyEdits } from './programs/scripted.ts';
import { fromWords } from './words/pattern.ts';

/** The most serious come first. */
const EFFECTS = {
  sudo: t('uses administrator rights', '使用管理员权限'),
  delete: t('deletes files', '删除文件'),
  discard: t('may discard uncommitted changes', '丢弃未提交的改动（如果有）'),
  forcePush: t('may overwrite or delete remote branches', '覆盖或删除远程分支'),
  push: t('publishes commits', '推送提交'),
  publish: t('publishes a package', '发布软件包'),
  stop: t('stops processes', '结束进程'),
  install: t('installs packages', '安装软件包'),
  uninstall: t('removes packages', '卸载软件包'),
  project: t("runs the project's own code", '运行项目自己的代码'),
  script: t('runs a script', '运行脚本'),
  network: t('sends network requests', '发送网络请求'),
  move: t('moves files', '移动文件'),
  write: t('writes files', '写入文件'),
  permissions: t('changes file permissions', '修改文件权限'),
  folders: t('creates folders', '创建文件夹'),
  history: t('changes git branches or history', '改动 git 分支或历史'),
  fetch: t('downloads commits', '下载提交'),
  stage: t('stages changes', '暂存改动'),
  commit: t('makes a commit', '创建提交'),
};

type Effect = keyof typeof EFFECTS | 'unknown';

/** Makes a table from entries that each list several names. */
function table(entries: [list: string, ...effects: Effect[]][]): ReadonlyMap<string, Effect[]> {
  return new Map(entries.flatMap(([list, ...effects]) => [...names(list)].map((name) => [name, effects] as const)));
}

const BY_PROGRAM = table([
  ['rm rmdir unlink shred', 'delete'],
  ['mv', 'move'],
  ['cp ln tee touch truncate unzip', 'write'],
  ['mkdir', 'folders'],
  ['chmod chown chgrp', 'permissions'],
  ['kill pkill killall', 'stop'],
  ['sudo doas', 'sudo'],
  ['pytest unittest vitest jest mocha playwright cypress rspec phpunit ctest vite webpack make just', 'project'],
  // What these run is a call of its own.
  ['env timeout nice nohup time stdbuf xargs command'],
]);
const WRAPS_WITH_VARIABLES = names('env sudo doas');

const BY_GIT_SUBCOMMAND = table([
  ['add', 'stage'],
  ['commit', 'commit'],
  ['push', 'push'],
  ['fetch', 'fetch'],
  ['clone', 'fetch', 'write'],
  ['pull', 'fetch', 'history', 'write'],
  ['merge rebase cherry-pick revert', 'history', 'write'],
  ['checkout switch reset', 'history', 'write'],
  ['restore', 'discard'],
  ['rm clean', 'delete'],
  ['mv', 'move'],
  ['apply', 'write'],
]);

/** Matched against a program and its arguments. */
const BY_FORM: [RegExp, ...Effect[]][] = [
  [/^(npm|pnpm|yarn|bun) (test|t|start|build|run|run-script)( |$)/, 'project'],
  [/^(cargo (test|run|build|bench|check|clippy)|(go|dotnet|swift) test)( |$)/, 'project'],
  [/^((npm|pnpm|yarn|bun) (install|i|ci|add|update)|(uv )?pip3? install|uv (add|sync))( |$)/, 'install'],
  [/^((poetry|pdm) (add|install)|(apt|apt-get|dnf|yum|brew|gem|bundle|cargo|go|pipx) install)( |$)/, 'install'],
  [/^((npm|pnpm|yarn|bun|pip3?|brew) (uninstall|remove)|(apt|apt-get|dnf|yum) (remove|purge))( |$)/, 'uninstall'],
  [/^(npm|pnpm|yarn|bun|cargo) publish( |$)/, 'publish', 'project'],
  [/^(python[\d.]*|node|ruby|perl|php) (-[ce] |[^-])/, 'script'],
  [/^find .*-delete( |$)/s, 'delete', 'unknown'],
];

const CURL_FLAGS = `-fGiIkLOsSv -AdFHmouwX= --fail --head --include --location --silent --show-error --data= --json=
  --header= --max-time= --output= --request=`;

/**
 * A clause of Markdown, such as "it deletes files", or `undefined` if no effect of the line is known. If only a part is
 * known, the clause says so.
 */
export function knownEffects(line: ShellAnalysis): Text | undefined {
  const found = new Set(line.calls.flatMap((call) => (call.readOnly ? [] : effectsOf(call))));
  if (line.writes.some(({ redirect }) => redirect)) found.add('write');
  const known = Object.entries(EFFECTS).flatMap(([effect, text]) => (found.has(effect as Effect) ? text : []));
  if (known.length === 0) return undefined;
  const en = new Intl.ListFormat('en-GB').format(known.map((text) => text.en));
  const zh = known.map((text) => text.zh).join('、');
  // In a line that is not plain, a variable or a function can change what a known command does.
  return found.has('unknown') || !line.plain
    ? t(`it ${en}, and may do more that Nodgate cannot tell`, `会${zh}，还可能有 Nodgate 无法判断的其他操作`)
    : t(`it ${en}`, `会${zh}`);
}

function effectsOf(call: Call): Effect[] {
  const git = gitCallOf(call);
  const effects = git ? gitEffects(git) : programEffects(call.program, fromWords(call.args));
  // A file of the project may have a known program's name.
  return call.installed || effects.includes('project') ? effects : ['unknown'];
}

function programEffects(program: string, args: string[]): Effect[] {
  const tool = toolBehindRunner(program, args)?.findLast((word) => BY_PROGRAM.has(word));
  if (tool) return programEffects(tool, []);
  if (/^python[\d.]*$/.test(program) && args[0] === '-m' && args[1] === 'pip')
    return programEffects('pip', args.slice(2));
  if (program === 'sed') return [sedOnlyEdits(args) ? 'write' : 'unknown'];
  if (program === 'curl') return curlEffects(args);
  const listed = BY_PROGRAM.get(program);
  if (listed) {
    // Without a command `env` prints secrets, and `sudo` may start a shell.
    const doubtful =
      WRAPS_WITH_VARIABLES.has(program) &&
      (args.every((word) => word.startsWith('-')) || args.some((word) => /^\w+=/.test(word)));
    return doubtful ? [...listed, 'unknown'] : listed;
  }
  const form = [program, ...args].join(' ');
  const [, ...effects] = BY_FORM.find(([pattern]) => pattern.test(form)) ?? [];
  return effects.length > 0 ? effects : ['unknown'];
}

function curlEffects(args: string[]): Effect[] {
  const { known, flags } = parseOptions(args, defineFlags(CURL_FLAGS));
  if (!known) return ['network', 'unknown'];
  return flags.some((flag) => /^(-[oO]|--output)$/.test(flag)) ? ['network', 'write'] : ['network'];
}

function gitEffects(git: GitCall): Effect[] {
  const { subcommand, args } = git;
  const has = (pattern: RegExp): boolean => args.some((word) => pattern.test(word));
  const effects: Effect[] = [...(BY_GIT_SUBCOMMAND.get(subcommand) ?? ['unknown' as const])];
  // Git accepts the start of a long flag, so these patterns match starts.
  if (subcommand === 'push' && has(/^(-[a-z]*[fd]|--(for|de|m|pru)|[+:])/)) effects.push('forcePush');
  if (subcommand === 'commit' && has(/^--am/)) effects.push('history');
  // `git checkout x` restores the file x, if there is no such branch.
  const restores = subcommand === 'checkout' && args[0] !== '-b';
  const forced = /^(checkout|switch|reset)$/.test(subcommand) && has(/^(-[a-z]*f|--(ha|fo|di|me))/);
  if (restores || forced || has(/^--(abort|skip)$/)) effects.push('discard');
  if (mayRunProgram(git)) effects.push('unknown');
  return effects;
}
