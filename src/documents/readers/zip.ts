import { isUtf8 } from 'node:buffer';
import { crc32 } from 'node:zlib';
import { type Entry, getFileNameLowLevel } from 'yauzl';
import { size } from '../../i18n/format.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { decode, detectEncoding } from '../../system/encoding.ts';
import type { DocumentFile, Reading } from '../contract.ts';
import { HAS_PASSWORD, MAX_FILE_BYTES } from '../limits.ts';
import { ZipArchive } from '../zip-archive.ts';
import { byUniqueName } from './names.ts';

const UTF8_FLAG = 0x800;
const UNICODE_NAME_FIELD = 0x7075;

const isLegacy = ({ fileNameRaw, extraFields }: Entry): boolean =>
  !isUtf8(fileNameRaw) && !extraFields.some(({ id }) => id === UNICODE_NAME_FIELD);

/** Windows writes names in its own code page, and does not say which. All of them together tell more than each alone. */
function membersOf({ entries }: ZipArchive): Map<string, Entry> {
  const legacyNames = entries.filter(isLegacy).flatMap(({ fileNameRaw }) => [fileNameRaw, Buffer.from('\n')]);
  const encoding = legacyNames.length > 0 ? detectEncoding(Buffer.concat(legacyNames)) : undefined;
  const members = byUniqueName(entries, (entry) => {
    const { fileNameRaw, extraFields, generalPurposeBitFlag } = entry;
    // A short name in a code page can be valid UTF-8 by chance.
    const isDeclared = generalPurposeBitFlag & UTF8_FLAG || extraFields.some(({ id }) => id === UNICODE_NAME_FIELD);
    if (isDeclared || !encoding) return getFileNameLowLevel(UTF8_FLAG, fileNameRaw, extraFields, false);
    return decode(fileNameRaw, encoding).replaceAll('\\', '/');
  });
  // Folders show in the names of their files, and macOS adds a file of attributes for each file.
  for (const name of members.keys()) if (name.endsWith('/') || name.startsWith('__MACOSX/')) members.delete(name);
  return members;
}

export async function read({ data }: DocumentFile): Promise<Reading> {
  const members = membersOf(await ZipArchive.open(data));
  const lines = [...members].map(
    ([name, entry]) => `${name}\t${size(entry.uncompressedSize)}${entry.isEncrypted() ? '\t[Has a password]' : ''}\n`,
  );
  return {
    text: lines.join(''),
    parts: [...members.keys()].map((name) => ({ name })),
    notes: [`Files in this archive: ${members.size}. Each is a part.`],
  };
}

export async function extract({ data }: DocumentFile, part: string): Promise<Buffer> {
  const zip = await ZipArchive.open(data);
  const entry = membersOf(zip).get(part);
  if (!entry) throw new Error(`${part} is missing`);
  if (entry.isEncrypted()) throw new Problem(HAS_PASSWORD);
  if (entry.uncompressedSize > MAX_FILE_BYTES) {
    const limit = size(MAX_FILE_BYTES);
    throw new Problem(
      t(
        `holds ${part}, which is over the limit of ${limit}. Unpack it with a command.`,
        `中的 ${part} 超过 ${limit} 的上限，请用命令解压。`,
      ),
    );
  }
  const bytes = await zip.unpack(entry);
  if (crc32(bytes) !== entry.crc32) throw new Error(`${part} fails its checksum`);
  return bytes;
}
