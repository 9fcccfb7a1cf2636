import { MODE_NAMES, THINKING_NAMES } from '../agent/labels.ts';
import { policyOf } from '../agent/turns/turn-policy.ts';
import type { Turn } from '../agent/turns/turns.ts';
import { describeGrant } from '../approval/grant-view.ts';
import type { Health } from '../channels/contract.ts';
import { dollars, duration } from '../i18n/format.ts';
import { code, plain, plainText } from '../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../i18n/text.ts';
import type { Undelivered } from '../outbox/outbox.ts';
import { ROBOTS } from '../outbox/robots.ts';
import { buildState, RESTART_NEEDED } from '../system/build.ts';
import { tildePath } from '../system/paths.ts';
import { projectName } from '../system/project.ts';
import type { Command } from './contract.ts';
import type { CommandParts } from './parts.ts';
import { titleOf } from './session-title.ts';
import { waysStatusLines } from './ways.ts';

const MAX_UNDELIVERED = 8;

type Dependencies = Pick<
  CommandParts,
  | 'db'
  | 'settings'
  | 'turns'
  | 'models'
  | 'budget'
  | 'cards'
  | 'gate'
  | 'outbox'
  | 'jobs'
  | 'engines'
  | 'channels'
  | 'projects'
  | 'trust'
  | 'probe'
>;

function activity(turn: Turn | undefined, family: Turn[]): Text {
  if (!turn) return t('Idle', '空闲');
  const subtasks = family.filter((each) => policyOf(each).replies === 'caller').length;
  const spent = dollars(turn.usd);
  if (turn.waitingSince !== null) return t('Waiting until the model can be reached', '正在等待模型恢复连接');
  if (turn.state === 'sleeping' && subtasks > 0)
    return t(`Subtasks in hand: ${subtasks} · ${spent}`, `${subtasks} 个子任务进行中 · ${spent}`);
  if (turn.state === 'sleeping') return t('Waiting for an answer to a card', '等待卡片答复');
  if (turn.state === 'paused') return t('Paused. /retry goes on, /stop gives up.', '已暂停。/retry 继续，/stop 放弃。');
  const since = duration(Date.now() - turn.startedAt);
  return t(`Working for ${since.en} · ${dollars(turn.usd)}`, `进行中，已用 ${since.zh} · ${dollars(turn.usd)}`);
}

function projectLine(project: string, isTrusted: boolean, applies: boolean): Text {
  const name = plain(projectName(project));
  const trust = applies
    ? t(' · trusted', ' · 已信任')
    : t(' · trusted, but not in this session', ' · 已信任，但本会话不适用');
  return joined([t(`Project: ${name}`, `项目：${name}`), isTrusted && trust], '');
}

function channelLine([name, health]: [string, Health]): Text {
  if (health.state === 'up') return t(`🟢 ${name}: receiving`, `🟢 ${name}：接收正常`);
  if (health.state !== 'down') return t(`🟡 ${name}: connecting`, `🟡 ${name}：连接中`);
  const why = plainText(health.reason);
  return t(`🔴 ${name}: down. ${why.en}`, `🔴 ${name}：接收中断。${why.zh}`);
}

function undeliveredLine({ address, count, failed, reason }: Undelivered): Text {
  const chat = plain(address.chat);
  const where =
    address.channel === ROBOTS ? t(`group robot ${chat}`, `群机器人 ${chat}`) : verbatim(`${address.channel} ${chat}`);
  const why = plainText(reason);
  return failed
    ? t(`❌ ${count} undelivered to ${where.en}. ${why.en}`, `❌ 发往 ${where.zh} 的 ${count} 条消息未送达。${why.zh}`)
    : t(`⏳ ${count} held for ${where.en}. ${why.en}`, `⏳ 发往 ${where.zh} 的 ${count} 条消息在等待发送。${why.zh}`);
}

export function statusCommand(deps: Dependencies): Command {
  const { db, settings, turns, models, budget, cards, gate, outbox, jobs, channels, projects, trust, probe } = deps;
  return {
    name: 'status',
    summary: t('Show what is going on', '查看当前状态'),
    urgent: true,
    run: ({ session }) => {
      const turn = turns.current(session.id);
      const label = (id: string): string => plain(models.info(id)?.label ?? id);
      const next = label(settings.model(session));
      const model = turn ? label(turn.model) : next;
      const thinking = THINKING_NAMES[settings.thinking(session)];
      const { mode, cwd, guest, containment } = settings.rights(session);
      const folder = code(tildePath(cwd));
      const project = containment?.project ?? projects.of(session);
      const waiting = cards.waiting().length;
      const running = jobs.running().length;
      const today = dollars(budget.spentIn(1));
      const engineLine = deps.engines.named(turn ? turn.engine : settings.engine(session))?.describe?.(session);
      const title = titleOf(session);
      const summary = joined([
        t(`**${title.en}** · ${code(session.code)}`, `**${title.zh}** · ${code(session.code)}`),
        activity(turn, turns.family(session.id)),
        engineLine ?? t(`Model: ${model}, thinking ${thinking.en}`, `模型：${model}，思考强度：${thinking.zh}`),
        model !== next && t(`From the next task: ${next}`, `下个任务起改用：${next}`),
        guest === undefined
          ? t(`Mode: ${mode}`, `模式：${MODE_NAMES[mode].zh}`)
          : t("Mode: a guest's, until /new", '模式：访客权限，直到 /new'),
        ...waysStatusLines(session, settings.agentName(session)),
        ...gate.grants(session.id).map((grant) => joined([verbatim('✓'), describeGrant(grant)], ' ')),
        project !== undefined &&
          projectLine(project, trust.has(project), containment?.trusted === true && probe.works()),
        t(`Folder: ${folder}`, `文件夹：${folder}`),
        running > 0 && t(`Jobs running: ${running} (/jobs)`, `后台作业：${running} 个（/jobs）`),
        waiting > 0 && t(`Cards waiting: ${waiting} (/pending)`, `待处理卡片：${waiting} 张（/pending）`),
        t(`Spent today: ${today}`, `今日花费：${today}`),
      ]);
      const health = joined([
        db.fault && joined([verbatim('🔴'), plainText(db.fault.text)], ' '),
        buildState() !== 'current' && joined([verbatim('🔴'), RESTART_NEEDED], ' '),
        ...[...channels.health()].map(channelLine),
        ...outbox.undelivered().slice(0, MAX_UNDELIVERED).map(undeliveredLine),
      ]);
      return { text: joined([summary, health], '\n\n') };
    },
  };
}
