// `/trust`: trusts the working folder's project, lists what is trusted, and ends trust. With a code it answers a card.
import { refuseIfGuest } from '../agent/sessions/projects.ts';
import { offers, sessionQueue } from '../approval/card.ts';
import { describeGrant } from '../approval/grant-view.ts';
import { caseless, clipped } from '../i18n/format.ts';
import { code, plainText } from '../i18n/markdown.ts';
import { Problem } from '../i18n/problem.ts';
import { joined, type Text, t, verbatim } from '../i18n/text.ts';
import type { Outgoing } from '../outbox/message.ts';
import { TRUST_ENDED } from '../sandbox/project-sandboxes.ts';
import { realPath, tildePath } from '../system/paths.ts';
import { projectName, projectOf } from '../system/project.ts';
import { answerCard } from './answer.ts';
import type { Command, Invocation, Reply } from './contract.ts';
import { firstVerb, typedPath } from './parse.ts';
import type { CommandParts } from './parts.ts';

const OFF = ['off', '关闭', '取消'];
const USAGE = t(
  '`/trust` trusts this project, and `/trust off [project]` ends that.\n`/trust list` shows what is trusted.\n`/trust remove <site or file>` takes one back.',
  '`/trust` 信任当前项目，`/trust off [项目]` 取消信任。\n`/trust list` 查看已信任的项目。\n`/trust remove <网站或文件>` 收回一项许可。',
);

type Dependencies = Pick<CommandParts, 'db' | 'trust' | 'probe' | 'gate' | 'cards' | 'settings' | 'jobs' | 'sandboxes'>;

export function trustCommand({ db, trust, probe, gate, cards, settings, jobs, sandboxes }: Dependencies): Command {
  const projectAt = ({ session }: Invocation): string => projectOf(settings.rights(session).cwd);
  const shown = (path: string): string => code(tildePath(path));

  const details = (project: string): Text => {
    const [sites, secrets] = [trust.grants(project, 'site').map(code), trust.grants(project, 'secret').map(shown)];
    return joined([
      verbatim(`✓ ${shown(project)}`),
      sites.length > 0 && t(`Sites: ${sites.join(', ')}`, `网站：${sites.join('、')}`),
      secrets.length > 0 && t(`Secret files shown: ${secrets.join(', ')}`, `已开放的机密文件：${secrets.join('、')}`),
    ]);
  };

  /** A group learns of no other project. */
  const list = (invocation: Invocation): Outgoing => {
    const projects = trust.list().filter((project) => invocation.direct || project === projectAt(invocation));
    const heading =
      projects.length > 0
        ? t('**Trusted projects**', '**已信任的项目**')
        : t('No project is trusted.', '还没有信任任何项目。');
    return { text: joined([heading, ...projects.map(details), USAGE], '\n\n') };
  };

  const grant = (invocation: Invocation, project: string): Outgoing => {
    if (trust.has(project)) return list(invocation);
    trust.add(project);
    const { folder, mayTrust } = settings.rights(invocation.session);
    const { en, zh } = describeGrant({ kind: 'trust', project });
    return {
      text: joined([
        t(`✅ Trusted: ${en}.`, `✅ 已信任：${zh}。`),
        t(
          'A new host, a secret file or full access still asks. `/trust off` ends it.',
          '访问新网站、机密文件或需要完全访问时仍会询问。用 `/trust off` 取消信任。',
        ),
        project === folder &&
          t(
            "This is the session's own folder. For a project of yours, use /project first.",
            '这是本会话自己的文件夹。要信任你的项目，请先用 /project 切换。',
          ),
        !mayTrust &&
          t(
            'It does not apply in this session: in full-auto mode and in automations, nothing changes.',
            '本会话不受影响：全自动模式和自动任务照旧运行。',
          ),
      ]),
    };
  };

  /** A button names the project that it showed, as `expected`. */
  const turnOn = (invocation: Invocation, expected: string): Reply => {
    refuseIfGuest(invocation.session);
    // Typed while a card offers trust, it means that card, which may be about another project.
    const card = cards.openIn(sessionQueue(invocation.session.id));
    if (!expected && card && offers(card.content, 'trust'))
      return answerCard(cards, card, { kind: 'trust' }, invocation.person);
    const project = projectAt(invocation);
    if (expected && typedPath(expected) !== project)
      throw new Problem(
        t(
          `This session works in ${tildePath(project)}, so nothing was trusted. Open the other project with /project first.`,
          `本会话当前在 ${tildePath(project)}，因此没有信任任何项目。请先用 /project 切换到那个项目。`,
        ),
      );
    const why = gate.projects.whyUntrustable(project);
    if (why) {
      const folder = shown(project);
      return {
        text: t(
          `${folder} cannot be trusted: ${why.en}. Choose a project with /project.`,
          `无法信任 ${folder}：${why.zh}。请用 /project 选择一个项目。`,
        ),
      };
    }
    if (probe.hasPassed()) return grant(invocation, project);
    return {
      later: async () => {
        const sandbox = await probe.retry();
        if (sandbox.works) return db.transaction(() => grant(invocation, project));
        return {
          text: joined([
            t('Trust needs a sandbox, and none works here.', '信任项目需要沙箱，而这台电脑上没有可用的沙箱。'),
            plainText(sandbox.problem),
          ]),
        };
      },
    };
  };

  const named = (invocation: Invocation, typed: string): string => {
    if (!typed) return projectAt(invocation);
    const [only, another] = trust.list().filter((project) => caseless(projectName(project)) === caseless(typed));
    if (another)
      throw new Problem(
        t(`Several projects are named ${typed}. Give the path.`, `有多个项目叫 ${typed}，请写出路径。`),
      );
    // Its folder may have been replaced by a link since.
    const path = typedPath(typed).replace(/(?<=.)\/$/, '');
    return only ?? (trust.has(path) ? path : projectOf(realPath(path, settings.rights(invocation.session).cwd)));
  };

  const turnOff = (invocation: Invocation, typed: string): Outgoing => {
    const project = named(invocation, typed);
    if (!trust.remove(project))
      return {
        text: t(
          `${typed ? code(clipped(typed, 80)) : shown(project)} is not trusted. \`/trust list\` shows what is.`,
          `${typed ? code(clipped(typed, 80)) : shown(project)} 未被信任。用 \`/trust list\` 查看列表。`,
        ),
      };
    const stopped = jobs.running().filter(({ sandbox }) => sandbox?.order.trusted && sandbox.order.project === project);
    for (const { id } of stopped) void jobs.stop(id, TRUST_ENDED);
    db.afterCommit(() => void sandboxes.endTrust(project));
    return {
      text: joined([
        t(
          `${shown(project)} is no longer trusted, so edits and commands there ask as before.`,
          `已取消信任 ${shown(project)}，其中的修改和命令恢复询问。`,
        ),
        stopped.length > 0 && t(`Jobs stopped: ${stopped.length}`, `已停止 ${stopped.length} 个后台作业。`),
      ]),
    };
  };

  const revoke = (invocation: Invocation, typed: string): Outgoing => {
    const project = projectAt(invocation);
    const names = [
      typed,
      caseless(typed),
      typed.replace(/^localhost:/, '127.0.0.1:'),
      realPath(typedPath(typed), project),
    ];
    if (names.some((name) => trust.revoke(project, name)))
      return { text: t(`Removed: ${code(typed)}`, `已移除：${code(typed)}`) };
    throw new Problem(
      t(
        `This project has no site or file ${clipped(typed, 80)}. /trust list shows them.`,
        `此项目没有 ${clipped(typed, 80)} 这项许可。用 /trust list 查看列表。`,
      ),
    );
  };

  return {
    name: 'trust',
    summary: t('Let this project run unasked, in a sandbox', '信任当前项目：在沙箱中运行，不再逐条询问'),
    run: (invocation) => {
      const [verb, rest] = firstVerb(invocation.args);
      if (!verb || verb === 'on') return turnOn(invocation, rest);
      if (OFF.includes(verb)) return turnOff(invocation, rest);
      if (verb === 'list' || verb === 'show') return list(invocation);
      if (verb === 'delete' && rest) return revoke(invocation, rest);
      const card = rest ? undefined : cards.byCode(verb);
      if (!card) return { text: USAGE };
      if (invocation.pressedOn) cards.pressedOn(card, invocation.chat, invocation.pressedOn);
      return answerCard(cards, card, { kind: 'trust' }, invocation.person);
    },
  };
}
