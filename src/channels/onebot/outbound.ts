// Messages always go as arrays. In a string, a CQ code in the model's text would be obeyed.

import { z } from 'zod';
import type { Address, Carrier, FilePart, Limits, Moment, Receipt } from '../contract.ts';
import { toPlainMessage } from '../markdown/plain.ts';
import { DEADLINE_MS } from './actions.ts';
import { targetOf } from './chats.ts';
import type { Connection } from './connection.ts';
import { Refusal } from './errors.ts';
import { MAX_FILE_BYTES } from './files.ts';
import { id } from './payloads.ts';
import type { Segment } from './segments.ts';

/** QQ publishes no limit. This is 1500 Chinese characters. */
const MAX_TEXT_BYTES = 4500;
const BURST = 5;
const REMARK_GAP_MS = 15_000;
const TYPING = 1;
/** Later than any answer, so that none is taken to have been written after it. */
const UNKNOWN_MOMENT: Moment = { time: Number.MAX_SAFE_INTEGER };

export function createCarrier(connection: Connection, sendsPerMinute: number): Carrier {
  const limits: Limits = {
    length: MAX_TEXT_BYTES,
    fileBytes: MAX_FILE_BYTES,
    buttons: false,
    pace: { sends: BURST, perMs: (BURST * 60_000) / sendsPerMinute },
    // No quota runs out, but a chatty account gets banned, so remarks are merged as if one did.
    sendsLeft: Number.POSITIVE_INFINITY,
    progressGapMs: REMARK_GAP_MS,
  };
  return {
    limits: () => limits,
    measure: (markdown) => Buffer.byteLength(toPlainMessage(markdown)),
    send: async (address, part, key) =>
      part.kind === 'text'
        ? sendText(connection, address, toPlainMessage(part.markdown))
        : sendFile(connection, address, part).then(() => ({ messageId: key, moment: UNKNOWN_MOMENT })),
    typing: async (address) => {
      const { scope, target } = targetOf(address);
      if (scope === 'group') return;
      await connection.call('set_input_status', { ...target, event_type: TYPING }, z.unknown(), DEADLINE_MS.lookUp);
    },
  };
}

async function post(connection: Connection, address: Address, segment: Segment, deadlineMs: number): Promise<string> {
  const { scope, target } = targetOf(address);
  const params = { ...target, message: [segment] };
  return (await connection.callAsAccount(`send_${scope}_msg`, params, z.object({ message_id: id }), deadlineMs))
    .message_id;
}

/**
 * Ids are not ordered, and this machine's clock is not QQ's, so the message is read back for its time. Both it and
 * an answer then have QQ's whole seconds: one from a later second was surely written later, and a tie does not count.
 */
async function sendText(connection: Connection, address: Address, text: string): Promise<Receipt> {
  const messageId = await post(connection, address, { type: 'text', data: { text } }, DEADLINE_MS.send);
  const moment = await connection
    .call('get_msg', { message_id: Number(messageId) }, z.object({ time: z.number().positive() }), DEADLINE_MS.lookUp)
    .then(
      ({ time }) => ({ time: time * 1000 }),
      () => UNKNOWN_MOMENT,
    );
  return { messageId, moment };
}

/** The client may be on another machine, so it gets the content and never a path. */
async function sendFile(connection: Connection, address: Address, { name, data, image }: FilePart): Promise<void> {
  const { scope, target } = targetOf(address);
  const file = `base64://${data.toString('base64')}`;
  const upload = (): Promise<unknown> =>
    connection.callAsAccount(`upload_${scope}_file`, { ...target, file, name }, z.unknown(), DEADLINE_MS.transfer);
  const inline = (): Promise<unknown> =>
    post(connection, address, { type: 'image', data: { file } }, DEADLINE_MS.transfer).catch((error: unknown) =>
      error instanceof Refusal ? upload() : Promise.reject(error),
    );
  await (image ? inline() : upload());
}
