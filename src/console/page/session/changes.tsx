// What a task changed: a line that opens to the diff of each file, with Undo.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { DiffPage, Item } from '../../api.ts';
import { Code } from '../kit/code.tsx';
import { Actions, Badge, Disclosure, MoreButton, Pending } from '../kit/components.tsx';
import { Icon } from '../kit/icon.tsx';
import { t } from '../kit/language.ts';
import { usePages } from '../kit/live.ts';
import { Markdown } from '../kit/markdown.tsx';

/** A longer diff, such as a lock file's, starts closed. */
const OPEN_UP_TO_LENGTH = 8000;

interface Props {
  item: Extract<Item, { kind: 'changes' }>;
  session: string;
  onOpen: () => void;
}

export function Changes({ item, session, onOpen }: Props): VNode {
  const [isOpen, setOpen] = useState(false);
  const toggle = (): void => {
    if (!isOpen) onOpen();
    setOpen(!isOpen);
  };
  return (
    <section class="changes" aria-label={t('Changes', '改动')}>
      <div class="changes-head">
        <Icon name="diff" />
        <Markdown text={item.summary} />
        {item.isUndone && <Badge>{t('Undone', '已撤销')}</Badge>}
        <button type="button" class="button small" aria-expanded={isOpen} onClick={toggle}>
          {t('Diff', '查看改动')}
        </button>
        <Actions actions={item.actions} session={session} />
      </div>
      {isOpen && <Diffs key={item.summary} task={item.task} />}
    </section>
  );
}

function Diffs({ task }: { task: number }): VNode {
  const live = usePages<DiffPage>(`diffs/${task}`, '', 'never');
  const lasting = live.data?.[0]?.lasting;
  return (
    <div class="diffs">
      <Pending live={live} />
      {live.data?.flatMap(({ files }) => files.map((file) => <FileDiff key={file.name} file={file} />))}
      <MoreButton onClick={live.more} />
      {lasting && (
        <div class="hint">
          <Markdown text={lasting} />
        </div>
      )}
    </div>
  );
}

function FileDiff({ file: { name, remarks, diff, isCut } }: { file: DiffPage['files'][number] }): VNode {
  const heading = (
    <div class="row-head">
      {(diff || isCut) && <Icon name="right" />}
      <code class="file-name">{name}</code>
      <div class="meta">
        <Markdown text={remarks} />
      </div>
    </div>
  );
  if (!diff && !isCut) return heading;
  return (
    <Disclosure summary={heading} startsOpen={diff.length <= OPEN_UP_TO_LENGTH}>
      <Code text={diff} language="diff" isNumbered />
      {isCut && <p class="hint">{t('The rest is too long to show.', '其余部分太长，没有显示。')}</p>}
    </Disclosure>
  );
}
