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
