import PostalMime, { type Address, type Attachment, type Email } from 'postal-mime';
import { size } from '../../i18n/format.ts';
import { decodeText } from '../../system/encoding.ts';
import type { DocumentFile, Reading } from '../contract.ts';
import { htmlText } from './html-text.ts';
import { byUniqueName, unreadAttachments } from './names.ts';

/** The part that holds the mail as it is stored, with all its headers. */
const SOURCE = 'source.txt';
/** The mail's own headers, and the lines that name an attachment. */
const HEADERS = /^[\s\S]*?\n\r?\n|(?<=\n)(?:Content-(?:Type|Disposition):|[ \t]+(?:file)?name=).*/gi;
const EXTENSIONS = new Map([
  ['message/rfc822', 'eml'],
  ['text/calendar', 'ics'],
  ['text/plain', 'txt'],
]);

/** Takes and gives bytes, each as one character. */
function asUtf8(bytes: string): string {
  const text = decodeText(Buffer.from(bytes, 'latin1'));
  return text === undefined ? bytes : Buffer.from(text).toString('latin1');
}

function parse(data: Buffer): Promise<Email> {
  // The library takes what names no charset for UTF-8 or Western text. Older programs write it in their own code page.
  const source = data.toString('latin1');
  const mail = /charset\s*=|encoding:\s*binary/i.test(source) ? source.replace(HEADERS, asUtf8) : asUtf8(source);
  return PostalMime.parse(Buffer.from(mail, 'latin1'), { rfc822Attachments: true });
}

function addressText({ name, address, group }: Address): string {
  if (group) return `${name}: ${group.map(addressText).join(', ')}`;
  return name && address ? `${name} <${address}>` : name || address;
}

function attachmentsOf({ attachments }: Email): Map<string, Attachment> {
  return byUniqueName(attachments, ({ filename, mimeType }) =>
    filename && filename !== SOURCE
      ? filename
      : `attachment.${EXTENSIONS.get(mimeType) ?? (mimeType.split('/')[1] || 'bin')}`,
  );
}

const bytesOf = ({ content }: Attachment): Buffer => Buffer.from(content as ArrayBuffer);

export async function read({ data }: DocumentFile): Promise<Reading> {
  const mail = await parse(data);
  const people = { From: mail.from && [mail.from], 'Reply-To': mail.replyTo, To: mail.to, Cc: mail.cc, Bcc: mail.bcc };
  const attachments = attachmentsOf(mail);
  const headers = [
    ...Object.entries(people).map(([name, list]) => [name, list?.map(addressText).join(', ')]),
    // As it was written, since the sender's time zone matters.
    ['Date', mail.headers.find(({ key }) => key === 'date')?.value],
    ['Subject', mail.subject],
  ].flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  const marks = [...attachments].map(([name, file]) => `[Attachment, ${size(bytesOf(file).length)}: part "${name}"]`);
  // A signature's logo is no loss.
  const attached = mail.attachments.filter(({ related }) => !related);
  // A mail program shows the HTML. The plain version is often only a notice to open that.
  const body = (mail.html && htmlText(mail.html)) || (mail.text ?? '');
  return {
    text: `${[...headers, ...marks, '', body.replace(/\r\n?/g, '\n').trim()].join('\n')}\n`,
    parts: [...attachments.keys(), SOURCE].map((name) => ({ name })),
    notes: [`Part "${SOURCE}" has all the headers.`],
    unread: attached.length > 0 ? [unreadAttachments(attached.length)] : [],
  };
}

export async function extract({ data }: DocumentFile, part: string): Promise<Buffer> {
  const attachment = attachmentsOf(await parse(data)).get(part);
  return attachment ? bytesOf(attachment) : data;
}
