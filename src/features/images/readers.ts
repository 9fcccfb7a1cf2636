// Chooses the OCR reader from the current config, and says how to set one up if there is none.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Core } from '../../gateway/core.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import type { OcrSettings } from './by-ocr.ts';
import type { VisionDependencies } from './vision-model.ts';

export type ReaderDependencies = VisionDependencies & Pick<Core, 'home' | 'env'>;

const SETUP_HINTS = {
  local: t('run "nodgate add ocr" on the computer', '在电脑上运行“nodgate add ocr”'),
  model: t('pick a model that sees, with /model or vision.model', '用 /model 或 vision.model 选一个能看图的模型'),
  service: t('set vision.service.baseUrl to a PaddleOCR server', '把 vision.service.baseUrl 设为 PaddleOCR 服务地址'),
};

export function ocrOf({ home, config, env }: ReaderDependencies): OcrSettings | undefined {
  const { reader, service, proxy } = config().vision;
  if (reader === 'model') return undefined;
  if (service && reader !== 'local') return { home, env: env(), service: { ...service, proxy } };
  return reader !== 'service' && existsSync(join(home, 'addons', 'ocr')) ? { home, env: env() } : undefined;
}

export function noReaderError({ config }: ReaderDependencies): Problem {
  const { reader } = config().vision;
  const hints = reader === 'auto' ? Object.values(SETUP_HINTS) : [SETUP_HINTS[reader]];
  const why = reader === 'auto' ? '' : ` (vision.reader: ${reader})`;
  return new Problem(
    t(
      `Reading pictures is off${why}. To turn it on, the owner can ${hints.map(({ en }) => en).join('; or ')}.`,
      `图片识别尚未启用${why}。所有者可以${hints.map(({ zh }) => zh).join('；或')}。`,
    ),
  );
}
