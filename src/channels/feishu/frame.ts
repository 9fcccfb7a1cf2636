// The long connection's one protobuf message. It has only numbers and byte strings, which is too little for a library.

const FIELD = { sequence: 1, log: 2, service: 3, method: 4, header: 5, payload: 8 };
const [NUMBER, BYTES] = [0, 2];
const MAX_PIECES = 64;
const MAX_UNFINISHED = 16;

export interface Frame {
  headers: Map<string, string>;
  payload: Buffer;
  /** As it arrived, since its acknowledgement has to repeat it. */
  fields: Field[];
}

type Field = [id: number, value: bigint | Buffer];

function varint(value: bigint | number): Buffer {
  const bytes: number[] = [];
  let rest = BigInt(value);
  for (; rest > 0x7fn; rest >>= 7n) bytes.push(Number(rest & 0x7fn) | 0x80);
  return Buffer.from([...bytes, Number(rest)]);
}

function written(fields: Field[]): Buffer {
  return Buffer.concat(
    fields.flatMap(([id, value]) =>
      typeof value === 'bigint'
        ? [varint(id * 8 + NUMBER), varint(value)]
        : [varint(id * 8 + BYTES), varint(value.length), value],
    ),
  );
}

function fieldsOf(data: Buffer): Field[] {
  let at = 0;
  const number = (): bigint => {
    let value = 0n;
    for (let shift = 0n; shift < 70n; shift += 7n) {
      const byte = data.readUInt8(at++);
      value |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    throw new Error('A number in the frame has no end');
  };
  const bytes = (): Buffer => {
    const length = Number(number());
    at += length;
    if (at > data.length) throw new Error('The frame is cut short');
    return data.subarray(at - length, at);
  };
  const fields: Field[] = [];
  while (at < data.length) {
    const tag = Number(number());
    if (tag % 8 !== NUMBER && tag % 8 !== BYTES) throw new Error('The frame has a field of an unknown kind');
    fields.push([tag >>> 3, tag % 8 === NUMBER ? number() : bytes()]);
  }
  return fields;
}

function bytesAt(fields: Field[], wanted: number): Buffer[] {
  return fields.flatMap(([id, value]) => (id === wanted && typeof value !== 'bigint' ? [value] : []));
}

function header(key: string, value: string): Field {
  const pair = [key, value].map((text, index): Field => [index + 1, Buffer.from(text)]);
  return [FIELD.header, written(pair)];
}

/** Throws if it is malformed. */
export function readFrame(data: Buffer): Frame {
  const fields = fieldsOf(data);
  const pairs = bytesAt(fields, FIELD.header).map(fieldsOf);
  const headers = new Map(pairs.map((pair) => [bytesAt(pair, 1).join(''), bytesAt(pair, 2).join('')]));
  return { headers, payload: Buffer.concat(bytesAt(fields, FIELD.payload)), fields };
}

export function pingFrame(service: number): Buffer {
  return written([
    [FIELD.sequence, 0n],
    [FIELD.log, 0n],
    [FIELD.service, BigInt(service)],
    [FIELD.method, 0n],
    header('type', 'ping'),
  ]);
}

/** The same frame with a status code as its payload. Any code but 200 makes Feishu send the event again. */
export function ackFrame({ fields }: Frame, tookMs: number, code: 200 | 500, result?: object): Buffer {
  const data = result && Buffer.from(JSON.stringify(result)).toString('base64');
  return written([
    ...fields.filter(([id]) => id !== FIELD.payload),
    header('biz_rt', String(tookMs)),
    [FIELD.payload, Buffer.from(JSON.stringify({ code, data }))],
  ]);
}

/** A large event comes in several frames, in any order, and may be cut inside a character. */
export class FrameAssembler {
  readonly #unfinished = new Map<string, Map<number, Buffer>>();

  /** The whole payload, once this frame completes it. */
  add({ headers, payload }: Frame): Buffer | undefined {
    const id = headers.get('message_id') ?? '';
    const [count, index] = [Number(headers.get('sum') ?? 1), Number(headers.get('seq') ?? 0)];
    if (!(Number.isInteger(index) && index >= 0 && index < count && count <= MAX_PIECES)) {
      throw new Error('The frame is not one of the pieces that it counts');
    }
    const pieces = (this.#unfinished.get(id) ?? new Map<number, Buffer>()).set(index, payload);
    this.#unfinished.delete(id);
    if (pieces.size >= count) return Buffer.concat([...pieces].sort(([a], [b]) => a - b).map(([, piece]) => piece));
    this.#unfinished.set(id, pieces);
    // What is given up was never acknowledged, so it comes again.
    for (const oldest of [...this.#unfinished.keys()].slice(0, -MAX_UNFINISHED)) this.#unfinished.delete(oldest);
    return undefined;
  }
}
