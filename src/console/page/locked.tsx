import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { Code } from './kit/code.tsx';
import { Empty } from './kit/parts.tsx';
import { t } from './kit/words.ts';
import { Preferences } from './preferences.tsx';

export function Locked({ wasRefused }: { wasRefused: boolean }): VNode {
  useEffect(() => {
    document.title = 'Nodgate';
  }, []);
  const title = wasRefused
    ? t('This token is not the right one', '这个令牌不正确')
    : t('The console needs its token', '需要令牌才能打开控制台');
  return (
    <main class="alone">
      <Empty icon="logo" title={title}>
        {t(
          'Run this on the computer where Nodgate runs, and open the address that it prints.',
          '请在运行 Nodgate 的电脑上执行下面的命令，再打开它给出的地址。',
        )}
      </Empty>
      <Code text="nodgate status" />
      <Preferences />
    </main>
  );
}
