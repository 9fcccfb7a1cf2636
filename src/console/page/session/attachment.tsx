// Files need the token, so they are fetched rather than linked.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { size } from '../../../i18n/format.ts';
import type { FileRef } from '../../api.ts';
import { request } from '../kit/gateway.ts';
import { Icon } from '../kit/icon.tsx';
import { t } from '../kit/language.ts';
import { Dialog, withErrorToast } from '../kit/notices.tsx';

/** A blob has the page's origin. Without its type, it can never be opened as a document there. */
async function objectUrlOf({ ref }: FileRef): Promise<string> {
  const bytes = await (await request(`files/${encodeURIComponent(ref)}`)).blob();
  return URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }));
}

async function download(file: FileRef): Promise<void> {
  const href = await objectUrlOf(file);
  Object.assign(document.createElement('a'), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function FileButton({ file }: { file: FileRef }): VNode {
  return (
    <button
      type="button"
      class="file"
      title={t('Download', '下载')}
      onClick={() => withErrorToast(() => download(file))}
    >
      <Icon name="file" />
      <span class="grows">{file.name}</span>
      <span class="meta">{size(file.bytes)}</span>
    </button>
  );
}

export function Attachment({ file }: { file: FileRef }): VNode {
  const [source, setSource] = useState<string>();
  const [isLarge, setLarge] = useState(false);
  useEffect(() => {
    // Until it loads, and if it cannot, it shows as any other file.
    const loading = file.image ? objectUrlOf(file).catch(() => undefined) : undefined;
    void loading?.then(setSource);
    return () => void loading?.then((address) => address && URL.revokeObjectURL(address));
  }, [file.ref]);
  if (!source) return <FileButton file={file} />;
  return (
    <>
      <button type="button" class="picture" onClick={() => setLarge(true)}>
        <img src={source} alt={file.name} onError={() => setSource(undefined)} />
      </button>
      {isLarge && (
        <Dialog label={file.name} onClose={() => setLarge(false)}>
          <img src={source} alt={file.name} />
          <form method="dialog" class="buttons">
            <FileButton file={file} />
            <button type="submit" class="button">
              {t('Close', '关闭')}
            </button>
          </form>
        </Dialog>
      )}
    </>
  );
}
