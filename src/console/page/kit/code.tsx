import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { IconButton } from './icon.tsx';
import { t } from './language.ts';

const MARKS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };

/** Each line's number: in the old file if it was removed, else in the new one. A diff with no hunk heading is a whole file. */
function lineNumbers(lines: string[]): (number | undefined)[] {
  let [before, after] = [1, 1];
  return lines.map((line) => {
    const [, from, to] = /^@@ -(\d+),\d+ \+(\d+)/.exec(line) ?? [];
    if (from) [before, after] = [Number(from), Number(to)];
    if (line.startsWith('-')) return before++;
    if (line.startsWith(' ')) before++;
    return /^[+ ]/.test(line) ? after++ : undefined;
  });
}

function diffLines(text: string, isNumbered: boolean): VNode[] {
  const lines = text.split('\n');
  const numbers = isNumbered ? lineNumbers(lines) : [];
  return lines.map((line, at) => (
    <span key={at} class={MARKS[line.charAt(0)]} data-line={numbers[at]}>
      {`${line}\n`}
    </span>
  ));
}

interface Props {
  text: string;
  language?: string;
  /** For the diff of one file. */
  isNumbered?: boolean;
}

/** Lines wrap, so that nothing hides beyond the right edge. */
export function Code({ text, language, isNumbered = false }: Props): VNode {
  const [copied, setCopied] = useState<string>();
  const copy = (): Promise<void> => navigator.clipboard.writeText(text).then(() => setCopied(text));
  const isDiff = language === 'diff';
  const content = useMemo(() => (isDiff ? diffLines(text, isNumbered) : text), [text, isDiff]);
  return (
    <div class="code">
      <pre class={isDiff ? `diff ${isNumbered ? 'numbered' : ''}` : undefined}>{content}</pre>
      <IconButton icon={copied === text ? 'check' : 'copy'} label={t('Copy', '复制')} onClick={copy} />
    </div>
  );
}
