import type { Finding } from '../../checks/finding.ts';

export const MARKS: Record<Finding['level'], string> = { ok: '✓', note: '·', warning: '!', fault: '✗' };
const COLOURS: Record<Finding['level'], number> = { ok: 32, note: 2, warning: 33, fault: 31 };

export function printMarked(level: Finding['level'], line: string): void {
  const { stdout } = process;
  const mark = stdout.isTTY && stdout.hasColors() ? `\x1b[${COLOURS[level]}m${MARKS[level]}\x1b[0m` : MARKS[level];
  console.log(`${mark} ${line.replaceAll('\n', ' ')}`);
}
