/** Large enough for a screenshot's text, and within every model's limit however many there are. */
const MAX_SIDE_PIXELS = 1568;

export interface Image {
  mediaType: 'image/jpeg' | 'image/png';
  base64: string;
}

/** The format by a file's first bytes, for the formats that chats show inline. Names can lie. */
export function imageFormat(data: Buffer): 'jpeg' | 'png' | 'webp' | 'gif' | undefined {
  const start = data.toString('latin1', 0, 12);
  if (start.startsWith('\xff\xd8\xff')) return 'jpeg';
  if (start.startsWith('\x89PNG\r\n\x1a\n')) return 'png';
  if (start.startsWith('RIFF') && start.endsWith('WEBP')) return 'webp';
  return /^GIF8[79]a/.test(start) ? 'gif' : undefined;
}

/**
 * Rotates a picture upright and shrinks it, once, before it enters the history, which can never change. Returns
 * undefined for an invalid picture, because one bad image would fail every later request.
 */
export async function imageForModel(data: Buffer): Promise<Image | undefined> {
  const format = imageFormat(data);
  if (!format) return undefined;
  const { default: sharp } = await import('sharp');
  sharp.cache(false);
  try {
    const fitted = sharp(data)
      .rotate()
      .resize(MAX_SIDE_PIXELS, MAX_SIDE_PIXELS, { fit: 'inside', withoutEnlargement: true });
    const lossless = format === 'png' && data.length < 1_000_000;
    const encoded = lossless ? fitted.png() : fitted.flatten({ background: 'white' }).jpeg({ quality: 85 });
    return { mediaType: lossless ? 'image/png' : 'image/jpeg', base64: (await encoded.toBuffer()).toString('base64') };
  } catch {
    return undefined;
  }
}
