import readWorkbook from 'read-excel-file/node';
import type { DocumentFile, Reading } from '../contract.ts';

const [ZERO, DAY_ONE] = [Date.UTC(1899, 11, 30) / 1000, Date.UTC(1900, 2, 1) / 1000];

function cellText(cell: unknown): string {
  if (!(cell instanceof Date)) return String(cell ?? '').replace(/[\t\r\n]+/g, ' ');
  const seconds = Math.round(cell.getTime() / 1000);
  const iso = new Date(seconds * 1000).toISOString().slice(0, 19);
  if (seconds < ZERO || seconds >= DAY_ONE) return iso.replace('T00:00:00', '');
  return String(Math.floor((seconds - ZERO) / 3600)).padStart(2, '0') + iso.slice(13);
}

export async function read({ data }: DocumentFile): Promise<Reading> {
  const lines = (await readWorkbook(data)).flatMap(({ sheet, data: rows = [] }) => [
    `[Sheet ${sheet}]`,
    ...rows.map((row) => row.map(cellText).join('\t').trimEnd()),
  ]);
  return { text: `${lines.join('\n')}\n` };
}
