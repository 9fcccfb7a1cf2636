// The console's page for reading pictures.
import { type Finding, fault, ok, withDeadline } from '../../checks/finding.ts';
import type { Config } from '../../config/schema.ts';
import type { SettingsPage } from '../../console/settings/contract.ts';
import { optionalSections } from '../../console/settings/panels.ts';
import type { Core } from '../../gateway/core.ts';
import { messageOf } from '../../i18n/problem.ts';
import { t, verbatim } from '../../i18n/text.ts';
import { linesFromService } from './service.ts';

function testService({ vision: { service, proxy } }: Config): Promise<Finding> {
  return withDeadline(async (signal) => {
    if (!service) throw new Error('vision.service is missing');
    const { default: sharp } = await import('sharp');
    const blank = await sharp({ create: { width: 64, height: 64, channels: 3, background: 'white' } })
      .png()
      .toBuffer();
    return linesFromService({ ...service, proxy }, blank, signal).then(
      () => ok(t('The service read a blank picture.', '服务已正常读取一张空白图片。')),
      (error) => fault(t(messageOf(error), `OCR 服务测试失败。（${messageOf(error)}）`)),
    );
  }, 60);
}

export function pictureSettings({ config, models }: Pick<Core, 'config' | 'models'>): SettingsPage {
  return {
    name: 'pictures',
    title: t('Picture reading', '图片识别'),
    summary: t('A model that sees, an OCR service, or local OCR', '能看图的模型、OCR 服务或本地 OCR'),
    groups: () => {
      const seeing = models.list().flatMap(({ id, seesImages }) => (seesImages ? [id] : []));
      const service = {
        path: ['vision', 'service'],
        keys: ['baseUrl', 'apiKey'],
        advanced: 'rest' as const,
        test: testService,
      };
      return [
        {
          panels: [
            {
              id: 'vision',
              form: {
                path: ['vision'],
                keys: ['reader', 'model', 'review'],
                advanced: ['proxy'],
                choices: { model: seeing },
              },
            },
          ],
        },
        {
          title: t('OCR service', 'OCR 服务'),
          note: t(
            'For OCR on this computer instead, run `nodgate add ocr`.',
            '如需在本机识别，请运行 `nodgate add ocr`。',
          ),
          ...optionalSections([
            { id: 'service', title: verbatim('PaddleOCR'), form: service, isOn: !!config().vision.service },
          ]),
        },
      ];
    },
  };
}
