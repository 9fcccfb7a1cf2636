const KEPT_MS = 60_000;

/** A blob has the page's origin. Without its type, it can never be opened as a document there. */
export function objectUrlOf(content: BlobPart): string {
  return URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
}

export function download(name: string, content: BlobPart): void {
  const href = objectUrlOf(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}
