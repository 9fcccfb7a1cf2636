import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { duration } from '../../../i18n/format.ts';
import type { CallDetails, Item } from '../../api.ts';
import { Code } from '../kit/code.tsx';
import { callState, Pending } from '../kit/components.tsx';
import { Icon } from '../kit/icon.tsx';
import { localised, t } from '../kit/language.ts';
import { useLive } from '../kit/live.ts';

export function CallLine({ call, onOpen }: { call: Extract<Item, { kind: 'call' }>; onOpen: () => void }): VNode {
  const [isOpen, setOpen] = useState(false);
  const { word, tone, icon } = callState(call.state);
  const took = call.tookMs && call.tookMs >= 100 ? localised(duration(call.tookMs)) : '';
  const [showsAll, setShowsAll] = useState(false);
  const whole = useLive<CallDetails>((showsAll && call.whole) || '', 'never');
  const { diff, output: printed } = whole.data ?? call;
  // After a successful edit, the output adds nothing to the diff.
  const output = diff && call.state === 'done' ? undefined : printed;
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
      {isOpen && diff && <Code text={diff.trimEnd()} language="diff" />}
      {isOpen && output && <Code text={output.trimEnd()} />}
      {isOpen && showsAll && <Pending live={whole} />}
      {isOpen && call.whole && (
        <div class="buttons">
          <button type="button" class="button small" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? t('Show less', '收起') : t('Show all of it', '查看全部')}
          </button>
        </div>
      )}
      {isOpen && !call.diff && !call.output && <p class="hint">{t('No output.', '没有输出。')}</p>}
    </div>
  );
}
