// Files need the token, so they are fetched rather than linked.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { size } from '../../../i18n/format.ts';
import type { FilePreview, FileRef } from '../../api.ts';
import { ActionButton } from '../kit/action.tsx';
import { Code } from '../kit/code.tsx';
import { Pending } from '../kit/components.tsx';
import { download, objectUrlOf } from '../kit/download.ts';
import { request } from '../kit/gateway.ts';
import { Icon } from '../kit/icon.tsx';
import { t } from '../kit/language.ts';
import { useLive } from '../kit/live.ts';
import { Markdown } from '../kit/markdown.tsx';
import { Dialog } from '../kit/notices.tsx';

async function bytesOf({ ref }: FileRef): Promise<Blob> {
  return (await request(`files/${encodeURIComponent(ref)}`)).blob();
}

/** Nothing until it has loaded, or if the file is no picture. */
function usePicture(file: FileRef): string | undefined {
  const [source, setSource] = useState<string>();
  useEffect(() => {
    const loading = file.image ? bytesOf(file).then(objectUrlOf, () => undefined) : undefined;
    void loading?.then(setSource);
    return () => void loading?.then((address) => address && URL.revokeObjectURL(address));
  }, [file.ref]);
  return source;
}

function noteOn({ text, pictures, kind, isCut }: FilePreview): string | undefined {
  if (!text && pictures.length === 0)
    return t('There is no preview of this file. Download it to open it.', '这个文件无法预览，请下载后打开。');
  if (isCut) return t('This is only its start. Download it for the rest.', '这里只显示开头部分，完整内容请下载查看。');
  return kind === 'document' && pictures.length === 0
    ? t('This is its text. Download it to see the layout.', '这里只显示文字，版式请下载查看。')
    : undefined;
}

/** A reader gives a table's rows as lines with tabs between their cells. */
function DocumentText({ text }: { text: string }): VNode {
  const blocks = text.split(/((?:^[^\t\n]*\t.*\n?)+)/m).map((block, at) => {
    if (at % 2 === 0) return block.trim() && <Markdown key={at} text={block} />;
    const rows = block.replace(/\n$/, '').split('\n');
    return (
      <div key={at} class="markdown scrolls">
        <table>
          <tbody>
            {rows.map((row, line) => (
              <tr key={line}>
                {row.split('\t').map((cell, column) => (
                  <td key={column}>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    );
  });
  return <>{blocks}</>;
}

function PreviewText({ kind, text }: FilePreview): VNode {
  if (kind === 'document') return <DocumentText text={text} />;
  return kind === 'markdown' ? <Markdown text={text} /> : <Code text={text} />;
}

function Preview({ file, picture, onClose }: { file: FileRef; picture?: string; onClose: () => void }): VNode {
  const live = useLive<FilePreview>(picture ? '' : `previews/${encodeURIComponent(file.ref)}`, 'never');
  const preview = live.data;
  return (
    <Dialog label={file.name} onClose={onClose}>
      <div class="preview">
        <form method="dialog" class="row-head">
          <h2 class="grows">{file.name}</h2>
          <ActionButton act={async () => download(file.name, await bytesOf(file))}>
            <Icon name="download" />
            {t('Download', '下载')}
          </ActionButton>
          <button type="submit" class="button small">
            {t('Close', '关闭')}
          </button>
        </form>
        {preview && <p class="hint">{noteOn(preview)}</p>}
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
        <div class="preview-body" tabIndex={0}>
          {picture ? <img src={picture} alt={file.name} /> : <Pending live={live} />}
          {preview?.pictures.map((source) => (
            <img key={source} src={source} alt={file.name} />
          ))}
          {preview?.text && <PreviewText {...preview} />}
        </div>
      </div>
    </Dialog>
  );
}

/** `folder` tells it from another of the same name. */
export function FileButton({ file, folder }: { file: FileRef; folder?: string }): VNode {
  const [isOpen, setOpen] = useState(false);
  const path = folder ? `${folder}/${file.name}` : file.name;
  return (
    <>
      <button type="button" class="file" title={path} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        <Icon name="file" />
        <span class="grows">
          {file.name}
          {folder && <span class="meta file-folder">{folder}/</span>}
        </span>
        <span class="meta">{size(file.bytes)}</span>
      </button>
      {isOpen && <Preview file={file} onClose={() => setOpen(false)} />}
    </>
  );
}

export function Attachment({ file }: { file: FileRef }): VNode {
  const picture = usePicture(file);
  const [isBroken, setBroken] = useState(false);
  const [isOpen, setOpen] = useState(false);
  if (!picture || isBroken) return <FileButton file={file} />;
  return (
    <>
      <button type="button" class="picture" aria-haspopup="dialog" onClick={() => setOpen(true)}>
        <img src={picture} alt={file.name} onError={() => setBroken(true)} />
      </button>
      {isOpen && <Preview file={file} picture={picture} onClose={() => setOpen(false)} />}
    </>
  );
}
