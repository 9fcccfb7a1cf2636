import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { duration } from '../../../i18n/format.ts';
import type { Item } from '../../api.ts';
import { Code } from '../kit/code.tsx';
import { callState } from '../kit/components.tsx';
import { Icon } from '../kit/icon.tsx';
import { localised, t } from '../kit/language.ts';

export function CallLine({ call, onOpen }: { call: Extract<Item, { kind: 'call' }>; onOpen: () => void }): VNode {
  const [isOpen, setOpen] = useState(false);
  const { word, tone, icon } = callState(call.state);
  const took = call.tookMs && call.tookMs >= 100 ? localised(duration(call.tookMs)) : '';
  // After a successful edit, the output adds nothing to the diff.
  const output = call.diff && call.state === 'done' ? undefined : call.output;
  const toggle = (): void => {
    if (!isOpen) onOpen();
    setOpen(!isOpen);
  };
  return (
    <div class="call">
      <button type="button" aria-expanded={isOpen} onClick={toggle}>
        <span class={`mark ${tone}`} role="img" aria-label={word}>
          <Icon name={icon} />
        </span>
        <span class="call-tool">{call.tool}</span>
        <span class="subject">{call.subject}</span>
        <span class="meta">{call.state === 'done' ? took : word}</span>
        <Icon name="right" />
      </button>
      {isOpen && call.diff && <Code text={call.diff.trimEnd()} language="diff" />}
      {isOpen && output && <Code text={output.trimEnd()} />}
      {isOpen && !call.diff && !call.output && <p class="hint">{t('No output.', '没有输出。')}</p>}
    </div>
  );
}
