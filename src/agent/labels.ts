import type { Mode, ThinkingLevel } from '../config/schema.ts';
import { type Text, t } from '../i18n/text.ts';

export const MODE_NAMES: Record<Mode, Text> = {
  ask: t('ask', '询问我批准'),
  'auto-edit': t('auto-edit', '替我批准'),
  'full-auto': t('full-auto', '完全放行'),
  custom: t('custom', '自定义'),
};

export const THINKING_NAMES: Record<ThinkingLevel, Text> = {
  off: t('off', '关闭'),
  low: t('low', '低'),
  medium: t('medium', '中'),
  high: t('high', '高'),
  xhigh: t('xhigh', '很高'),
  max: t('max', '最高'),
};
