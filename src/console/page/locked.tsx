import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { Code } from './kit/code.tsx';
import { EmptyState } from './kit/components.tsx';
import { t } from './kit/language.ts';
import { Preferences } from './preferences.tsx';

export function Locked({ isUnproven }: { isUnproven: boolean }): VNode {
  useEffect(() => {
    document.title = 'Nodgate';
  }, []);
  const title = isUnproven
    ? t('This may not be your Nodgate', '对方可能不是你的 Nodgate')
    : t('Sign in to the console', '请登录控制台');
  const cause = isUnproven
    ? t(
        'Another program has taken its port, or the token was revoked. Do not reload: this tab reconnects if it can. ',
        '端口被其他程序占用，或令牌已被撤销。请不要刷新，本页会在可以时自动重连。',
      )
    : t(
        'The token is missing or not the right one. It changes when Nodgate restarts. ',
        '令牌缺失或不正确。Nodgate 每次重启后令牌都会变。',
      );
  return (
    <main class="alone">
      <EmptyState icon="logo" title={title}>
        {cause}
        {t(
          'Run this on the computer where Nodgate runs, and open the address that it prints.',
          '请在运行 Nodgate 的电脑上执行下面的命令，再打开它给出的地址。',
        )}
      </EmptyState>
      <Code text="nodgate status" />
      <Preferences />
    </main>
  );
}
