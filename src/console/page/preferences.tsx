import type { VNode } from 'preact';
import { storedCell, useCell } from './kit/cell.ts';
import { IconButton } from './kit/icon.tsx';
import { chosenLanguage, language, t } from './kit/language.ts';
import { withErrorToast } from './kit/notices.tsx';
import { canNotify, switchNotifications, wantsNotifications } from './tray/notifications.ts';

const NEXT = { system: 'light', light: 'dark', dark: 'system' } as const;

export const theme = storedCell<keyof typeof NEXT>('localStorage', 'theme', 'system');

export function NotificationSwitch(): VNode | null {
  const isOn = useCell(wantsNotifications);
  if (!canNotify) return null;
  return (
    <IconButton
      icon={isOn ? 'bell' : 'bell-off'}
      label={
        isOn
          ? t('Notifications of cards: on', '卡片通知：已开启')
          : t('Notifications of cards: off', '卡片通知：已关闭')
      }
      onClick={() => withErrorToast(switchNotifications)}
    />
  );
}

export function Preferences(): VNode {
  const names = {
    system: t('Theme: as the system', '主题：跟随系统'),
    light: t('Theme: light', '主题：浅色'),
    dark: t('Theme: dark', '主题：深色'),
  };
  const other = language.value === 'en' ? 'zh' : 'en';
  const switchLanguage = (): void => {
    chosenLanguage.value = other;
    language.value = other;
  };
  const switchTheme = (): void => {
    theme.value = NEXT[theme.value];
  };
  return (
    <div class="preferences">
      <button type="button" class="button plain small" lang={other} onClick={switchLanguage}>
        {t('中文', 'English')}
      </button>
      <IconButton icon={theme.value} label={names[theme.value]} onClick={switchTheme} />
    </div>
  );
}
