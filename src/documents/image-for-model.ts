// Decoding a photo takes about 100 MB, which the C library would never give back. So a short-lived process does it.
import { clipped } from '../i18n/format.ts';
import { Problem } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';
import { type Image, imageFormat } from '../system/images.ts';
import { filtered } from '../system/process-filter.ts';
import { hostFile } from './host-program.ts';
import { MemoryBudget } from './memory-budget.ts';

const MAX_AT_ONCE = 4;
const MAX_LOSSLESS_BYTES = 1_000_000;
const LIMITS = { timeoutMs: 60_000, maxBytes: 20 * 1024 ** 2 };

/** Apart from the documents' budget, so that a photo never waits for a workbook. */
const budget = new MemoryBudget(MAX_AT_ONCE);

/**
 * Rotates a picture upright and shrinks it, once, before it enters the history, which can never change. Returns
 * undefined for an invalid picture, because one bad image would fail every later request. Throws a `Problem` if the
 * process fails.
 */
export async function imageForModel(data: Buffer, signal = new AbortController().signal): Promise<Image | undefined> {
  const given = imageFormat(data);
  if (!given) return undefined;
  const format = given === 'png' && data.length < MAX_LOSSLESS_BYTES ? 'png' : 'jpeg';
  const argv = [process.execPath, hostFile('picture-filter'), format];
  const env = { PATH: process.env.PATH };
  const result = await budget.run(1, signal, () => filtered(argv, data, { ...LIMITS, env, signal }));
  if (result.how !== 'done') {
    const why = clipped(result.stderr, 200) || result.how;
    throw new Problem(t(`The picture could not be processed (${why}). Try again.`, `图片处理失败（${why}），请重试。`));
  }
  if (result.output.length === 0) return undefined;
  return { mediaType: `image/${format}`, base64: result.output.toString('base64') };
}
