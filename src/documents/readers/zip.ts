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
const UNIX = 3;

/** Whether a name is in the code page of a Windows, which the archive does not name. macOS writes UTF-8 without saying so. */
function isLegacy({ fileNameRaw, extraFields, generalPurposeBitFlag, versionMadeBy }: Entry): boolean {
  if (generalPurposeBitFlag & UTF8_FLAG || extraFields.some(({ id }) => id === UNICODE_NAME_FIELD)) return false;
  // A short name can be valid UTF-8 by chance: 图片 in GBK reads as ͼƬ.
  return !isUtf8(fileNameRaw) || (versionMadeBy >> 8 !== UNIX && /[\u0100-\u07ff]/.test(fileNameRaw.toString()));
}

function membersOf({ entries }: ZipArchive): Map<string, Entry> {
  // All the names together tell more than each alone.
  const names = Buffer.concat(entries.filter(isLegacy).flatMap(({ fileNameRaw }) => [fileNameRaw, Buffer.from('\n')]));
  const encoding = (!isUtf8(names) && detectEncoding(names)) || { charset: 'GBK', bom: false };
  const members = byUniqueName(entries, (entry) =>
    isLegacy(entry)
      ? decode(entry.fileNameRaw, encoding).replaceAll('\\', '/')
      : getFileNameLowLevel(UTF8_FLAG, entry.fileNameRaw, entry.extraFields, false),
  );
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
