// What differs between one kind of group robot and the next. Everything else is in robots.ts.
import { z } from 'zod';
import type { Limits } from '../channels/contract.ts';
import type { Text } from '../i18n/text.ts';

/** What one of a platform's error codes means. */
export interface Refusal {
  /** The cause and the next step. */
  advice: Text;
  /** Set where trying again helps; with no `afterMs` the outbox backs off by itself. Any other refusal is final. */
  retry?: { afterMs?: number };
}

/** A platform's response, with uniform field names. Errors come with HTTP 200, so only the code shows them. */
export interface RobotResult {
  code: number;
  message: string;
}

export interface Webhook {
  url: URL;
  secret: string | undefined;
}

export interface Platform extends Pick<Limits, 'length' | 'pace'> {
  name: Text;
  /** The bytes that count toward `length` when `text` is sent. */
  measure(text: string): number;
  /** The request that shows `text` with no markup, signed for the moment `now`. */
  request(text: string, webhook: Webhook, now: number): { url: URL; body: object };
  resultSchema: z.ZodType<RobotResult>;
  /** A function is for a code whose meaning depends on the platform's message. */
  refusals: Readonly<Record<number, Refusal | ((message: string) => Refusal)>>;
}

export function jsonBytes(body: object): number {
  return Buffer.byteLength(JSON.stringify(body));
}

/** The form of answer that DingTalk and WeCom share. */
export const errcodeResult: z.ZodType<RobotResult> = z
  .object({ errcode: z.number(), errmsg: z.string().catch('') })
  .transform(({ errcode, errmsg }) => ({ code: errcode, message: errmsg }));
