import { channelsOf } from '../../config/schema.ts';
import { type Language, t } from '../../i18n/text.ts';
import { VERSION } from '../../system/package.ts';
import type { CostPage, HealthPage, Overview, SearchPage, SessionSummary } from '../api.ts';
import { GENERAL_CHAT, type OutboxMessages } from '../outbox-messages.ts';
import type { ConsoleParts } from '../parts.ts';
import type { Query } from '../routes.ts';
import { tray } from './cards.ts';
import { summaryOf } from './session.ts';

const MAX_SESSIONS = 50;
/** Fewer, so that a job that runs every minute does not push the conversations off the list. */
const MAX_RUNS = 10;
const PASSAGE_LENGTH = 80;
const DAYS = 30;
const NOTICES = t('Notices', '通知');

interface Dependencies
  extends Pick<
    ConsoleParts,
    | 'sessions'
    | 'chatSessions'
    | 'turns'
    | 'cards'
    | 'calls'
    | 'chats'
    | 'commands'
    | 'config'
    | 'connectors'
    | 'outbox'
    | 'jobs'
    | 'search'
  > {
  outboxMessages: OutboxMessages;
}

/** The general chat as a session in the list, so that an owner who uses only the console can read its notices. */
function noticesSession(deps: Dependencies, language: Language): SessionSummary | undefined {
  const [session, [last]] = [deps.chatSessions.currentAt(GENERAL_CHAT), deps.outboxMessages.inChat(GENERAL_CHAT, 1)];
  if (!session || !last) return undefined;
  return {
    ...summaryOf(deps, session),
    title: session.title ?? NOTICES[language],
    activeAt: Math.max(last.at, session.activeAt),
  };
}

export function overview(deps: Dependencies, query: Query): Overview {
  const { sessions, commands, config } = deps;
  const { language } = query;
  const general = noticesSession(deps, language);
  const listed = [...sessions.recent('', MAX_SESSIONS), ...sessions.recentRuns('', MAX_RUNS)]
    .filter(({ code }) => code !== general?.code)
    .map((session) => summaryOf(deps, session));
  const { connectors, undelivered } = healthPage(deps, query);
  const configured = config().language;
  return {
    version: VERSION,
    language: configured === 'auto' ? undefined : configured,
    sessions: [...listed, ...(general ? [general] : [])].sort((a, b) => b.activeAt - a.activeAt),
    tray: tray(deps, language),
    commands: commands.flatMap(({ name, summary }) => (summary ? [{ name, summary: summary[language] }] : [])),
    isFirstRun: ![...Object.values(config().providers), ...Object.values(channelsOf(config()))].some(Boolean),
    troubles:
      connectors.filter(({ state }) => state === 'down').length + undelivered.filter(({ failed }) => !failed).length,
    runningJobs: deps.jobs.running().length,
  };
}

export function searchPage(deps: Dependencies, { q }: Query): SearchPage {
  const { matches, isPartial } = deps.search.find(q, { limit: MAX_SESSIONS, passageLength: PASSAGE_LENGTH });
  return {
    sessions: matches.map(({ session, passage }) => ({ ...summaryOf(deps, session), passage: passage?.text })),
    isPartial,
  };
}

export function healthPage(
  { connectors, outbox }: Pick<ConsoleParts, 'connectors' | 'outbox'>,
  { language }: Query,
): HealthPage {
  return {
    connectors: connectors.all().map(({ kind, name, health }) => ({
      ...{ kind, name, state: health.state },
      reason: health.state === 'down' ? health.reason[language] : undefined,
    })),
    undelivered: outbox.undelivered().map(({ address: { channel, chat }, count, failed, reason }) => ({
      channel,
      chat,
      count,
      failed,
      reason: reason[language],
    })),
  };
}

export function costPage({ budget, models }: Pick<ConsoleParts, 'budget' | 'models'>): CostPage {
  return {
    dayLimitUsd: budget.dayLimit(),
    days: budget.byDay(DAYS).map((day) => ({
      date: day.date,
      usd: day.models.reduce((sum, { usd }) => sum + usd, 0),
      models: day.models.map((spent) => ({ ...spent, model: models.info(spent.model)?.label ?? spent.model })),
    })),
  };
}
