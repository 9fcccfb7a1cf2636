const formats = new Map<string, Intl.DateTimeFormat>();

function formatFor(timeZone: string | undefined): Intl.DateTimeFormat {
  let format = formats.get(timeZone ?? '');
  if (!format) {
    const digits = { month: '2-digit', day: '2-digit', hour: '2-digit', minute: '2-digit' } as const;
    format = new Intl.DateTimeFormat('en-US', {
      timeZone,
      weekday: 'long',
      year: 'numeric',
      ...digits,
      hourCycle: 'h23',
    });
    formats.set(timeZone ?? '', format);
  }
  return format;
}

/** The local date and time in a zone, by default the machine's. */
export function wallClock(at: number, timeZone: string | undefined): { date: string; time: string; weekday: string } {
  const parts = Object.fromEntries(
    formatFor(timeZone)
      .formatToParts(at)
      .map(({ type, value }) => [type, value]),
  );
  return {
    date: `${parts.year}-${parts.month}-${parts.day}`,
    time: `${parts.hour}:${parts.minute}`,
    weekday: `${parts.weekday}`,
  };
}

/** The local date and time as a number: the timestamp that it would be if the zone were UTC. */
export function wallAt(at: number, timeZone: string): number {
  const minute = Math.floor(at / 60_000) * 60_000;
  const { date, time } = wallClock(minute, timeZone);
  return Date.parse(`${date.padStart(10, '0')}T${time}Z`) + at - minute;
}

let machineZone: string | undefined;

export function zoneName(timeZone: string | undefined): string {
  machineZone ??= formatFor(undefined).resolvedOptions().timeZone;
  return timeZone ?? machineZone;
}
