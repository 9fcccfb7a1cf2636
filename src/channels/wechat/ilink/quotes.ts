// Newer phones quote a message by its id alone, so the latest messages of both sides are kept, in a ring.
import { z } from 'zod';
import { clipped } from '../../../i18n/format.ts';
import { parseJson } from '../../../system/json.ts';
import type { ChannelHost, Content } from '../../contract.ts';

const SLOTS = 200;
const MAX_TEXT_LENGTH = 2000;
const NEXT_SLOT = 'quote:next';

const kept = z.object({
  person: z.string(),
  id: z.string(),
  text: z.string(),
  attachments: z.array(z.object({ kind: z.enum(['image', 'voice', 'file']), name: z.string(), ref: z.string() })),
});

export class Quotes {
  constructor(private readonly state: ChannelHost['state']) {}

  keep(person: string, id: string, { text, attachments }: Content): void {
    const slot = Number(this.state.get(NEXT_SLOT) ?? 0);
    this.state.set(`quote:${slot}`, JSON.stringify({ person, id, text: clipped(text, MAX_TEXT_LENGTH), attachments }));
    this.state.set(NEXT_SLOT, String((slot + 1) % SLOTS));
  }

  find(person: string, id: string): Content | undefined {
    for (let slot = 0; slot < SLOTS; slot++) {
      const { data } = kept.safeParse(parseJson(this.state.get(`quote:${slot}`) ?? 'null'));
      if (data?.person === person && data.id === id) return { text: data.text, attachments: data.attachments };
    }
    return undefined;
  }
}
