import { type Text, t } from './text.ts';

export function duration(ms: number): Text {
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (ms < 9950) {
    const short = Number((ms / 1000).toFixed(1));
    return t(`${short} s`, `${short} 秒`);
  }
  if (minutes === 0) return t(`${seconds} s`, `${seconds} 秒`);
  if (minutes < 10 && seconds % 60) return t(`${minutes} min ${seconds % 60} s`, `${minutes} 分 ${seconds % 60} 秒`);
  if (minutes < 120) return t(`${minutes} min`, `${minutes} 分钟`);
  if (hours < 48) return t(`${hours} h`, `${hours} 小时`);
  const days = Math.floor(hours / 24);
  return t(`${days} days`, `${days} 天`);
}

export function dollars(usd: number): string {
  return usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`;
}

function inUnits(bytes: number, round: (tenths: number) => number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes * 1.0001)) / 10));
  return `${round((10 * bytes) / 1024 ** power) / 10} ${['B', 'KB', 'MB', 'GB', 'TB'][power]}`;
}

export function size(bytes: number): string {
  return inUnits(bytes, Math.round);
}

/** Rounded up, so that what is just over a limit never reads as the limit itself. */
export function oversize(bytes: number): string {
  return inUnits(bytes, Math.ceil);
}

/** The start of a text in at most `length` UTF-16 units, with no character cut in half. */
export function clipped(value: string, length: number): string {
  return value.length <= length ? value : `${value.slice(0, length - 1).replace(/\p{Surrogate}$/u, '')}…`;
}

/** Like `normalize`, whose time grows with the square of a run of accents. No language needs more than the 30 kept. */
export function normalized(text: string, form: 'NFC' | 'NFKC' = 'NFKC'): string {
  return text
    .replace(/[\p{M}\uff9e\uff9f]{31,}/gu, (run) => [...run.slice(0, 60)].slice(0, 30).join(''))
    .normalize(form);
}

/** For comparing what people type: letter case and full-width forms make no difference. */
export function caseless(typed: string): string {
  return normalized(typed).toLowerCase();
}
