// Reads text and tables from pictures, and checks charts.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { checkImage } from './check-image.ts';
import { FailedChecks } from './failed-checks.ts';
import { readImage } from './read-image.ts';

export function images(core: Core): Feature {
  return {
    tools: [readImage(core), checkImage(core, new FailedChecks(core.db))],
    settings: async () => (await import('./settings.ts')).pictureSettings(core),
  };
}
