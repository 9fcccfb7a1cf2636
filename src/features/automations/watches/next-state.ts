// Given a watch's state and one look: what is its state now, and what is said? Pure.

export interface WatchState {
  health: 'unknown' | 'up' | 'down';
  /** When that health began. */
  since: number;
  /** Stands for the content at the last good look. */
  mark?: string;
  /** The time of a bad look that a second one has yet to confirm. */
  suspectAt?: number;
  /** The last look proved nothing, because this computer was offline. */
  isOffline?: boolean;
  /** The times of the latest few changes. */
  changedAt: number[];
  /** Set while it changes too often to tell each change: the last message, and the changes since. */
  muted?: { toldAt: number; toldMark?: string; changes: number };
}

export type Observation = { kind: 'good'; mark?: string } | { kind: 'bad' | 'offline' };

export interface Alert {
  /** `up`: it neither failed nor recovered just now. */
  health: 'failing' | 'recovered' | 'up';
  /** For `recovered`. */
  downMs?: number;
  isContentChanged: boolean;
  /** `changes` are those that were not told. */
  muting?: { phase: 'begins' | 'goes-on' | 'ends'; changes: number };
}

export interface Transition {
  state: WatchState;
  alert?: Alert;
}

/** The change that makes this many within `WINDOW_MS` is the last that is told by itself. */
export const MAX_CHANGES = 5;
export const WINDOW_MS = 3_600_000;
/** A bad look from before a sleep or a restart confirms nothing. */
const SUSPECT_MS = 120_000;

/** With a `mark`, the first look is compared with it. Without one, the first look only sets it. */
export function firstState(now: number, mark?: string): WatchState {
  return { health: 'unknown', since: now, changedAt: [], ...(mark !== undefined && { mark }) };
}

/** How long a muted watch must stay the same before it speaks of each change again. */
export function calmMsFor(intervalMs: number): number {
  return Math.min(WINDOW_MS, Math.max(10 * 60_000, 3 * intervalMs));
}

/** If the new state has a `suspectAt`, look again soon. */
export function nextState(before: WatchState, seen: Observation, now: number, calmMs: number): Transition {
  const { suspectAt, isOffline: _, ...settled } = before;
  if (seen.kind === 'offline') return { state: { ...settled, isOffline: true } };
  const isConfirmed = suspectAt !== undefined && Math.abs(now - suspectAt) <= SUSPECT_MS;
  if (seen.kind === 'bad' && before.health !== 'down' && !isConfirmed) return { state: { ...settled, suspectAt: now } };

  const health = seen.kind === 'good' ? 'up' : 'down';
  const mark = seen.kind === 'good' ? seen.mark : before.mark;
  const since = health === before.health ? before.since : health === 'down' ? (suspectAt ?? now) : now;
  const state: WatchState = { ...settled, health, since, ...(mark !== undefined && { mark }) };
  const isRecovered = before.health === 'down' && health === 'up';
  const alert: Alert = {
    health: health === 'down' ? 'failing' : isRecovered ? 'recovered' : 'up',
    ...(isRecovered && { downMs: Math.max(0, now - before.since) }),
    isContentChanged: before.mark !== undefined && mark !== before.mark,
  };
  const isChange = isRecovered || alert.isContentChanged || (health === 'down' && before.health !== 'down');
  return damped(state, alert, isChange, now, calmMs);
}

function damped(before: WatchState, alert: Alert, isChange: boolean, now: number, calmMs: number): Transition {
  // A time in the future comes from a clock that was set back.
  const isRecent = (at: number, withinMs: number): boolean => at <= now && now - at < withinMs;
  const recent = before.changedAt.filter((at) => isRecent(at, WINDOW_MS));
  const { muted, ...state } = isChange ? { ...before, changedAt: [...recent, now].slice(-MAX_CHANGES) } : before;
  const justTold = { toldAt: now, ...(state.mark !== undefined && { toldMark: state.mark }), changes: 0 };
  if (!muted) {
    if (!isChange) return { state };
    if (state.changedAt.length < MAX_CHANGES) return { state, alert };
    return { state: { ...state, muted: justTold }, alert: { ...alert, muting: { phase: 'begins', changes: 0 } } };
  }
  const changes = muted.changes + Number(isChange);
  const summary = { ...alert, isContentChanged: state.health === 'up' && state.mark !== muted.toldMark };
  if (!state.changedAt.some((at) => isRecent(at, calmMs)))
    return changes > 0 ? { state, alert: { ...summary, muting: { phase: 'ends', changes } } } : { state };
  if (changes === 0 || isRecent(muted.toldAt, WINDOW_MS)) return { state: { ...state, muted: { ...muted, changes } } };
  return { state: { ...state, muted: justTold }, alert: { ...summary, muting: { phase: 'goes-on', changes } } };
}
