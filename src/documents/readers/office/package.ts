// The zip of XML files and pictures that docx, pptx and OpenDocument files all are.
import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { decodeText } from '../../../system/encoding.ts';
import type { DocumentFile, Part } from '../../contract.ts';
import { ZipArchive } from '../../zip-archive.ts';
import { objectSign } from './fields.ts';
import { oldEquation } from './old-equations.ts';
import { sign } from './story.ts';
import { parseXml, type XmlElement } from './xml.ts';

const MAX_EQUATION_BYTES = 65_536;

export class OfficePackage {
  readonly #parsed = new Map<string, XmlElement>();
  readonly #offered = new Set<string>();

  private constructor(
    private readonly zip: ZipArchive,
    /** By path in lower case: the XML files, and the objects that may be equations. */
    readonly sources: Map<string, Buffer>,
  ) {}

  static async open(data: Buffer): Promise<OfficePackage> {
    const zip = await ZipArchive.open(data);
    const sources = new Map<string, Buffer>();
    for (const entry of zip.entries) {
      const name = entry.fileNameRaw.toString().replaceAll('\\', '/').toLowerCase();
      if (/\.(xml|rels)$/.test(name) || (name.endsWith('.bin') && entry.uncompressedSize <= MAX_EQUATION_BYTES))
        sources.set(name, await buffer(await zip.stream(entry)));
    }
    return new OfficePackage(zip, sources);
  }

  xml(path: string): XmlElement | undefined {
    const name = path.toLowerCase();
    const bytes = this.sources.get(name);
    if (bytes?.length && !this.#parsed.has(name)) this.#parsed.set(name, parseXml(decodeText(bytes) ?? ''));
    return this.#parsed.get(name);
  }

  /** The sign of a picture or another file. One that is in the package becomes a part, which can be read by that name. */
  fileSign(kind: string, path: string | undefined, description = ''): string {
    if (!path || !this.zip.find(path)) return sign(kind, description);
    this.#offered.add(path);
    return sign(`${kind}, part ${path}`, description);
  }

  get parts(): Part[] {
    return [...this.#offered].map((name) => ({ name }));
  }
}

export async function extract({ data }: DocumentFile, part: string): Promise<Buffer> {
  const bytes = await (await ZipArchive.open(data)).bytes(part);
  if (!bytes) throw new Error(`it has no ${part}`);
  return bytes;
}

/** One XML file of a docx or pptx, with its links to other files and to addresses. */
export class LinkedXml {
  readonly #links: Map<string | undefined, { type: string; target: string }>;

  constructor(
    readonly files: OfficePackage,
    readonly path: string,
  ) {
    const folder = posix.dirname(path);
    const links = files.xml(posix.join(folder, '_rels', `${posix.basename(path)}.rels`))?.children() ?? [];
    this.#links = new Map(
      links.map(({ attributes: { Id, Type = '', Target = '', TargetMode } }) => {
        const target = TargetMode === 'External' ? Target : posix.resolve('/', folder, Target).slice(1);
        return [Id, { type: posix.basename(Type), target }];
      }),
    );
  }

  /** The package's main file. */
  static main(files: OfficePackage, usualPath: string): LinkedXml {
    return new LinkedXml(files, '').related('officeDocument') ?? new LinkedXml(files, usualPath);
  }

  get root(): XmlElement | undefined {
    return this.files.xml(this.path);
  }

  target(id: string | undefined): string | undefined {
    return this.#links.get(id)?.target;
  }

  linked(id: string | undefined): LinkedXml | undefined {
    const path = this.target(id);
    return path ? new LinkedXml(this.files, path) : undefined;
  }

  /** An embedded object. If it is an ordinary Office file, it can be read as a part. */
  objectSign(object: XmlElement | undefined): string {
    const { id, ProgID, progId = ProgID } = object?.attributes ?? {};
    const path = this.target(id);
    return /\.(docx?|xls[xm]?|pptx)$/i.test(path ?? '')
      ? this.files.fileSign('Embedded file', path)
      : (oldEquation(this.files.sources.get(path?.toLowerCase() ?? '')) ?? objectSign(progId));
  }

  /** The first file that is linked as a `type`, such as `styles`. */
  related(type: string): LinkedXml | undefined {
    const link = [...this.#links].find(([, each]) => each.type === type);
    return link && this.linked(link[0]);
  }
}
