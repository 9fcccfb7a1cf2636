// The checks that need no network.

import { accessSync, constants, existsSync, statfsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Finding, fault, note, ok, warning } from '../../checks/finding.ts';
import { type Config, channelsOf } from '../../config/schema.ts';
import { mapStrings } from '../../config/shape.ts';
import { size } from '../../i18n/format.ts';
import { messageOf, textOf } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { trySandbox } from '../../sandbox/trial.ts';
import { asStorageFault, isOutage, StorageFault } from '../../store/faults.ts';
import { MIGRATIONS } from '../../store/migrations.ts';
import { shellWord } from '../../system/command-line.ts';
import { errorCode, expandHome, isFolder, tildePath } from '../../system/paths.ts';
import { probeSandbox } from '../../system/sandbox/probe.ts';
import { channelsWithoutOwner, databasePath, readDatabase } from '../checks/database.ts';

const MB = 1024 * 1024;
const DISK_FULL = 20 * MB;
const DISK_LOW = 500 * MB;

const FULL_POWER = t(
  "A command that you approve has your full power on this computer. Turning on sandbox.commands hides Nodgate's home from it and makes credentials read-only.",
  '你批准的命令拥有你在这台电脑上的全部权限。开启 sandbox.commands 后，命令看不到 Nodgate 的目录，也不能改写凭据。',
);

const NO_TRUST = t('No project can be trusted until that is mended.', '解决之前，无法信任任何项目。');

async function checkTrust(env: NodeJS.ProcessEnv): Promise<Finding[]> {
  const sandbox = await trySandbox(env);
  return !sandbox.works
    ? [warning(sandbox.problem), note(NO_TRUST)]
    : [ok(t('Projects can be trusted: the sandbox passed its test.', '可以信任项目：沙箱已通过检测。'))];
}

export async function checkSandbox(config: Config | undefined, env: NodeJS.ProcessEnv): Promise<Finding[]> {
  const sandbox = probeSandbox(env);
  const confined = config?.sandbox.commands;
  if (!sandbox.works)
    return confined ? [fault(sandbox.problem)] : [warning(sandbox.problem), note(NO_TRUST), note(FULL_POWER)];
  const { name } = sandbox;
  const trust = await checkTrust(env);
  if (confined) return [ok(t(`Scripts and commands run in ${name}.`, `脚本和命令都在 ${name} 中运行。`)), ...trust];
  return [ok(t(`Scripts run in ${name}.`, `脚本在 ${name} 中运行。`)), ...trust, note(FULL_POWER)];
}

export function checkPermissions(home: string): Finding[] {
  if (!existsSync(home)) return [];
  const paths = [home, join(home, 'config.json'), join(home, '.env'), databasePath(home)].filter((path) =>
    existsSync(path),
  );
  const isOpen = (path: string): boolean => process.platform !== 'win32' && (statSync(path).mode & 0o077) !== 0;
  const found = paths.flatMap((path) => {
    const [shown, word, mode] = [tildePath(path), shellWord(path), path === home ? 700 : 600];
    try {
      // Settings may be mounted read-only.
      accessSync(path, constants.R_OK | (path === home || path === databasePath(home) ? constants.W_OK : 0));
    } catch (error) {
      if (errorCode(error) === 'EROFS')
        return [
          fault(
            t(
              `${shown} is on a read-only disk. Mount it for writing.`,
              `${shown} 所在的磁盘是只读的，请以可写方式挂载。`,
            ),
          ),
        ];
      const fix = `sudo chown "$USER" ${word} && chmod ${mode} ${word}`;
      return [fault(t(`You cannot use ${shown}. Run: ${fix}`, `你无权使用 ${shown}。请运行：${fix}`))];
    }
    const fix = `chmod ${mode} ${word}`;
    return isOpen(path)
      ? [warning(t(`${shown} is not private. Run: ${fix}`, `${shown} 的权限过宽。请运行：${fix}`))]
      : [];
  });
  return found.length ? found : [ok(t(`${tildePath(home)} is yours alone.`, `${tildePath(home)} 仅你本人可访问。`))];
}

export function checkDatabase(home: string): Finding[] {
  const path = tildePath(databasePath(home));
  const damaged = (why: string): Finding =>
    fault(
      t(
        `${path} cannot be read (${why}). Stop Nodgate, then restore a backup, or move the file away to start afresh.`,
        `${path} 无法读取（${why}）。请先停止 Nodgate，再从备份恢复；或移走该文件，从头开始。`,
      ),
    );
  try {
    const found = readDatabase(home, (sqlite) => {
      const version = Number(sqlite.pragma('user_version', { simple: true }));
      if (version > MIGRATIONS.length)
        return fault(
          t('It was written by a newer Nodgate. Upgrade Nodgate.', '它由更新版本的 Nodgate 写入。请升级 Nodgate。'),
        );
      const verdict = String(sqlite.pragma('quick_check(1)', { simple: true }));
      if (verdict !== 'ok') return damaged(verdict);
      if (version < MIGRATIONS.length)
        return note(t('It is sound, and is upgraded at the next start.', '完好，下次启动时会自动升级。'));
      const bytes = size(
        Number(sqlite.prepare('SELECT page_count * page_size FROM pragma_page_count, pragma_page_size').pluck().get()),
      );
      return ok(t(`It is sound (version ${version}, ${bytes}).`, `完好（版本 ${version}，${bytes}）。`));
    });
    return [found ?? note(t('There is none yet. The first start makes it.', '尚未创建，首次启动时会自动生成。'))];
  } catch (error) {
    const cause = asStorageFault(error, databasePath(home));
    // A database that is only locked or read-only is not damaged, so do not advise replacing it.
    return [error instanceof StorageFault || isOutage(cause) ? fault(textOf(cause)) : damaged(messageOf(error))];
  }
}

export function checkDisk(home: string): Finding[] {
  if (!existsSync(home)) return [];
  const { bavail, bsize } = statfsSync(home);
  const bytes = bavail * bsize;
  const free = size(bytes);
  if (bytes >= DISK_LOW) return [ok(t(`${free} is free.`, `剩余 ${free}。`))];
  const text = t(
    `Only ${free} is free. Make room: on a full disk no message can be stored.`,
    `只剩 ${free}。请清理磁盘，写满后将无法保存消息。`,
  );
  return [bytes < DISK_FULL ? fault(text) : warning(text)];
}

export function checkOwners(home: string, config: Config): Finding[] {
  if (!Object.values(channelsOf(config)).some(Boolean)) return [];
  const names = channelsWithoutOwner(home, config).join(', ');
  if (!names) return [ok(t('Every chat app has an owner.', '每个聊天应用都有所有者。'))];
  return [
    warning(
      t(
        `Nobody owns the bot on ${names}. Run "nodgate init" to pair, or "nodgate pair" while Nodgate runs.`,
        `${names} 还没有所有者。请运行“nodgate init”配对；Nodgate 运行时也可以用“nodgate pair”。`,
      ),
    ),
  ];
}

export function checkWorkspaces(config: Config): Finding[] {
  const found: Finding[] = [];
  mapStrings({ defaults: config.defaults, channels: config.channels, agents: config.agents }, (folder, path) => {
    if (path.at(-1) !== 'workspace') return folder;
    const key = path.join('.');
    found.push(
      isFolder(expandHome(folder))
        ? ok(t(`${folder} (${key})`, `${folder}（${key}）`))
        : fault(
            t(
              `There is no folder at ${folder}. Make it, or correct ${key}.`,
              `文件夹 ${folder} 不存在。请创建它，或更正 ${key}。`,
            ),
          ),
    );
    return folder;
  });
  return found.length
    ? found
    : [
        note(
          t(
            'None is set, so each session works in its own. "nodgate init" picks one.',
            '未设置，每个会话使用各自的文件夹。可用“nodgate init”指定。',
          ),
        ),
      ];
}
