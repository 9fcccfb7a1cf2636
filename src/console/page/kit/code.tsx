import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { IconButton } from './icon.tsx';
import { t } from './language.ts';

const MARKS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };

/** Lines wrap, so that nothing hides beyond the right edge. */
export function Code({ text, language }: { text: string; language?: string }): VNode {
  const [copied, setCopied] = useState<string>();
  const copy = (): Promise<void> => navigator.clipboard.writeText(text).then(() => setCopied(text));
  return (
    <div class="code">
      <pre class={language === 'diff' ? 'diff' : undefined}>
        {language === 'diff'
          ? text.split('\n').map((line, at) => (
              <span key={at} class={MARKS[line.charAt(0)]}>
                {`${line}\n`}
              </span>
            ))
          : text}
      </pre>
      <IconButton icon={copied === text ? 'check' : 'copy'} label={t('Copy', '复制')} onClick={copy} />
    </div>
  );
}
