// The labels and descriptions of grants: what an Allow button permits from then on. Pure.
import { code, plain } from '../i18n/markdown.ts';
import { joined, type Text, t } from '../i18n/text.ts';
import { tildePath } from '../system/paths.ts';
import type { Grant } from './policy.ts';

export function grantLabel(grant: Grant): Text {
  if (grant.kind === 'tool') return t('Always allow', '本会话总是允许');
  if (grant.kind === 'folder') return t('Allow this folder', '允许此文件夹');
  if (grant.kind === 'site') return t('Allow this site', '允许此网站');
  return t(`Allow ${grant.family}`, `允许 ${grant.family}`);
}

/** At most ten characters. */
export function shortLabel(grant: Grant): Text {
  const short = { tool: 'Always', command: 'Allow', folder: 'Allow dir', site: 'Allow site' }[grant.kind];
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
    return t(`${host} opens unasked, until you remove it in /rules`, `以后访问 ${host} 都不再询问，可在 /rules 中移除`);
  }
  if (grant.kind === 'tool' && grant.covers) {
    return t(`${grant.covers.en} runs unasked in this session`, `本会话内${grant.covers.zh}都不再询问`);
  }
  const what = code(grant.kind === 'tool' ? grant.tool : grant.family);
  return t(`${what} runs unasked in this session`, `本会话内 ${what} 不再询问`);
}

/** What a card's Allow buttons would cover. */
export function grantsLine({ always, narrow }: { always?: Grant; narrow?: Grant }): Text | undefined {
  if (!always) return undefined;
  const [label, covered] = [grantLabel(always), describeGrant(always)];
  const wide = t(`${label.en}: ${covered.en}.`, `若选“${label.zh.replace('本会话', '')}”，${covered.zh}。`);
  if (!narrow) return wide;
  const { en, zh } = grantLabel(narrow);
  return joined([wide, t(` ${plain(en)}: only that command does.`, `“${plain(zh)}”则只限这一种。`)], '');
}
