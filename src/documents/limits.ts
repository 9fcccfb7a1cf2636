import { size } from '../i18n/format.ts';
import { t } from '../i18n/text.ts';

const MB = 1024 ** 2;

/** For a document, an archive, a file inside one, and the text of any of them. */
export const MAX_FILE_BYTES = 100 * MB;
/** For all that an archive or a zipped document, such as a workbook, unpacks to. */
export const MAX_UNPACKED_BYTES = 500 * MB;
export const MAX_ZIP_ENTRIES = 20_000;
export const MAX_SECONDS = 60;

/** All readers together. It holds one large share and one small, or three small ones. */
export const MEMORY_BUDGET_BYTES = 1024 * MB;
export const SMALL_SHARE_BYTES = 320 * MB;
export const LARGE_SHARE_BYTES = MEMORY_BUDGET_BYTES - SMALL_SHARE_BYTES;
/** A file up to this size is first tried with a small share. */
export const SMALL_FILE_BYTES = 2 * MB;

/** For a reader that can stop early, in its own process. */
export function isNearLimits(): boolean {
  return process.uptime() > MAX_SECONDS / 2 || process.memoryUsage.rss() > LARGE_SHARE_BYTES * 0.8;
}

const SPLIT = t('Split it, or export the part that is needed.', '请拆分文件，或只导出需要的部分。');

export const HAS_PASSWORD = t('has a password. Ask for a copy without one.', '设有密码，请另发一份不带密码的。');
export const TOO_MANY_FILES = t(
  `holds more than ${MAX_ZIP_ENTRIES} files. Unpack it with a command.`,
  `包含的文件超过 ${MAX_ZIP_ENTRIES} 个，请用命令解压。`,
);
export const TOO_LARGE = t(
  `is over the limit of ${size(MAX_FILE_BYTES)}. ${SPLIT.en}`,
  `超过 ${size(MAX_FILE_BYTES)} 的上限。${SPLIT.zh}`,
);
export const UNPACKS_TOO_LARGE = t(
  `unpacks to more than ${size(MAX_UNPACKED_BYTES)}. ${SPLIT.en}`,
  `解压后超过 ${size(MAX_UNPACKED_BYTES)}。${SPLIT.zh}`,
);
export const TOO_HEAVY = t(
  `takes more than ${size(LARGE_SHARE_BYTES)} or ${MAX_SECONDS} s to read. ${SPLIT.en}`,
  `读取所需内存超过 ${size(LARGE_SHARE_BYTES)} 或时间超过 ${MAX_SECONDS} 秒。${SPLIT.zh}`,
);
