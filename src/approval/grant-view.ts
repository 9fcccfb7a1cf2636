// The labels and descriptions of grants: what an Allow button permits from then on. Pure.
import { code, plain } from '../i18n/markdown.ts';
import { joined, type Text, t } from '../i18n/text.ts';
import { tildePath } from '../system/paths.ts';
import type { Grant } from './policy.ts';

export function grantLabel(grant: Grant): Text {
  if (grant.kind === 'tool') return t('Always allow', '本会话总是允许');
  if (grant.kind === 'folder') return t('Allow this folder', '允许此文件夹');
  if (grant.kind === 'site') return t('Allow this site', '允许此网站');
  if (grant.kind === 'secret') return t('Allow this file', '允许此文件');
  if (grant.kind === 'trust') return t('Trust this project', '信任此项目');
  const count = 1 + (grant.more?.length ?? 0);
  if (count > 1) return t(`Allow these ${count}`, `允许这 ${count} 种命令`);
  return t(`Allow ${grant.family}`, `允许 ${grant.family}`);
}

/** At most ten characters. */
export function shortLabel(grant: Grant): Text {
  const short = {
    tool: 'Always',
    command: 'Allow',
    folder: 'Allow dir',
    site: 'Allow site',
    secret: 'Allow file',
    trust: 'Trust',
  }[grant.kind];
  return t(short, grantLabel(grant).zh);
}

/** What a grant allows, as a clause. */
export function describeGrant(grant: Grant): Text {
  if (grant.kind === 'folder') {
    const folder = code(tildePath(grant.path));
    return t(`${folder} is read unasked in this session`, `本会话内读取 ${folder} 不再询问`);
  }
  if (grant.kind === 'site') {
    const host = code(grant.host);
    if (grant.project)
      return t(
        `this project's commands reach ${host} unasked, until you remove it in /trust`,
        `此项目的命令访问 ${host} 不再询问，可在 /trust 中移除`,
      );
    return t(`${host} opens unasked, until you remove it in /rules`, `以后访问 ${host} 都不再询问，可在 /rules 中移除`);
  }
  if (grant.kind === 'secret') {
    const file = code(tildePath(grant.path));
    return t(
      `this project's commands read ${file} unasked, until you remove it in /trust`,
      `此项目的命令读取 ${file} 不再询问，可在 /trust 中移除`,
    );
  }
  if (grant.kind === 'trust') {
    const project = code(tildePath(grant.project));
    return t(
      `in ${project}, edits and commands run unasked, in a sandbox, and can be undone`,
      `${project} 中的修改和命令不再询问，命令在沙箱中运行，改动可以撤销`,
    );
  }
  if (grant.kind === 'command' && grant.more?.length) {
    const names = [grant.family, ...grant.more].map(code);
    return t(`${names.join(' and ')} run unasked in this session`, `本会话内 ${names.join('、')} 不再询问`);
  }
  if (grant.kind === 'tool' && grant.covers) {
    return t(`${grant.covers.en} runs unasked in this session`, `本会话内${grant.covers.zh}都不再询问`);
  }
  const what = code(grant.kind === 'tool' ? grant.tool : grant.family);
  return t(`${what} runs unasked in this session`, `本会话内 ${what} 不再询问`);
}

function buttonLine(grant: Grant): Text {
  const [label, covered] = [grantLabel(grant), describeGrant(grant)];
  return t(`${label.en}: ${covered.en}.`, `若选“${label.zh.replace('本会话', '')}”，${covered.zh}。`);
}

/** What a card's Allow buttons would cover. */
export function grantsLine({
  always,
  narrow,
  trust,
}: Partial<Record<'always' | 'narrow' | 'trust', Grant>>): Text | undefined {
  if (trust) return joined([buttonLine(trust), always && buttonLine(always)]);
  if (!always || !narrow) return always && buttonLine(always);
  const { en, zh } = grantLabel(narrow);
  const names =
    narrow.kind === 'command' && narrow.more?.length ? [narrow.family, ...narrow.more].map(code) : undefined;
  const only = names
    ? t(` ${en}: only ${names.join(' and ')} do.`, `“${zh}”则只限 ${names.join('、')}。`)
    : t(` ${plain(en)}: only that command does.`, `“${plain(zh)}”则只限这一种。`);
  return joined([buttonLine(always), only], '');
}
