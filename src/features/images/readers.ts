// Who can look at a picture for a call, going by the config as it is now.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../../config/schema.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import type { CallContext } from '../../tools/contract.ts';
import type { Viewer } from './by-model.ts';
import type { Ocr } from './by-ocr.ts';

export interface Means {
  home: string;
  config(): Config;
  env(): NodeJS.ProcessEnv;
  /** The caller's model if it sees, else `vision.model`. Throws if that names no model that sees. */
  viewer(context: CallContext): Viewer | undefined;
}

const WAYS = {
  local: t('run "nodgate add ocr" on the computer', '在电脑上运行“nodgate add ocr”'),
  model: t('pick a model that sees, with /model or vision.model', '用 /model 或 vision.model 选一个能看图的模型'),
  service: t('set vision.service.baseUrl to a PaddleOCR server', '把 vision.service.baseUrl 设为 PaddleOCR 服务地址'),
};

export function ocrOf({ home, config, env }: Means): Ocr | undefined {
  const { reader, service, proxy } = config().vision;
  if (reader === 'model') return undefined;
  if (service && reader !== 'local') return { home, env: env(), service: { ...service, proxy } };
  return reader !== 'service' && existsSync(join(home, 'addons', 'ocr')) ? { home, env: env() } : undefined;
}

export function noReader({ config }: Means): Problem {
  const { reader } = config().vision;
  const ways = reader === 'auto' ? Object.values(WAYS) : [WAYS[reader]];
  const why = reader === 'auto' ? '' : ` (vision.reader: ${reader})`;
  return new Problem(
    t(
      `Reading pictures is off${why}. To turn it on, the owner can ${ways.map(({ en }) => en).join('; or ')}.`,
      `图片识别尚未启用${why}。所有者可以${ways.map(({ zh }) => zh).join('；或')}。`,
    ),
  );
}
