// The kinds of value a setting can have. Each takes the spellings that people type, and says what it expects.
import { isAbsolute } from 'node:path';
import { z } from 'zod';
import { type Text, t } from '../i18n/text.ts';
import { folded, nearest } from './nearest.ts';

type Field<Value> = z.ZodType<Value, unknown>;

/** What a failed check passes to the error message. */
export interface Advice {
  advice: Text;
  suggest?: (typed: string) => string | undefined;
}

/** Metadata that marks a secret: the whole value, the credentials in an address, or also an address's last part. */
export type Secrecy = 'value' | 'address' | 'webhook';

export function advise(en: string, zh: string, suggest?: Advice['suggest']): { params: Advice; abort: true } {
  return { params: { advice: t(en, zh), suggest }, abort: true };
}

function secret<Value>(field: Field<Value>, secrecy: Secrecy): Field<Value> {
  return field.meta({ secrecy });
}

export function isSection(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Drops the spaces and zero-width marks that come along with a paste. */
export function trimmed(value: string): string {
  return value.replace(/^[\s\u200b\u200e\u200f\u2060]+|[\s\u200b\u200e\u200f\u2060]+$/g, '');
}

/** Tidies a string or number before `schema` sees it. */
export function tidied<Value>(schema: z.ZodType<Value>, tidy = (typed: string): unknown => typed): Field<Value> {
  return z.preprocess(
    (value) => (typeof value === 'string' || typeof value === 'number' ? tidy(trimmed(String(value))) : value),
    schema,
  );
}

export function choice<const Name extends string>(names: readonly Name[]): Field<Name> {
  return tidied(z.enum(names), (typed) => names.find((name) => folded(name) === folded(typed)) ?? typed);
}

export function number(schema: z.ZodNumber): Field<number> {
  return z.preprocess(
    (value) => (typeof value === 'string' && /^\s*-?\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value),
    schema,
  );
}

/** One entry by itself is a list of one. */
export function list<Value>(entry: Field<Value>): Field<Value[]> {
  return z.preprocess((value) => (['string', 'number'].includes(typeof value) ? [value] : value), z.array(entry));
}

/** Sections under names of the owner's choosing. One that is named after its type need not repeat it. */
export function named<Value>(section: z.ZodType<Value>, types: readonly string[]): Field<Record<string, Value>> {
  const typed = ([name, entry]: [string, unknown]): [string, unknown] => [
    name,
    isSection(entry) && types.includes(name.toLowerCase()) ? { type: name, ...entry } : entry,
  ];
  return z.preprocess(
    (value) => (isSection(value) ? Object.fromEntries(Object.entries(value).map(typed)) : value),
    z.record(z.string(), section),
  );
}

export const flag = tidied(z.boolean(), (typed) => {
  if (/^(true|yes|on|1)$/i.test(typed)) return true;
  return /^(false|no|off|0)$/i.test(typed) ? false : typed;
});

export const text = tidied(z.string().refine(Boolean, advise('Fill it in, or remove it.', '请填写内容，或删掉它。')));

export const token = secret(
  tidied(
    z
      .string()
      .refine(
        (value) => /^[!-~]+$/.test(value),
        advise(
          'Paste it again: it holds a space or a character that no key has.',
          '请重新粘贴：其中有空格或密钥里不会出现的字符。',
        ),
      ),
  ),
  'value',
);

export const id = tidied(
  z
    .string()
    .refine(
      (value) => /^[^\s@*,，、;；]+(@[\w.]+)?$/.test(value),
      advise(
        'Give one id per entry, not a name or a wildcard. The bot tells a new person their id.',
        '每项只填一个 ID，不能是用户名或通配符。给机器人发条消息，它会告诉对方自己的 ID。',
      ),
    ),
).meta({ type: ['string', 'integer'] });

function isWebAddress(value: string): boolean {
  return /^https?:\/\/\S+$/i.test(value) && URL.canParse(value);
}

const webAddress = z
  .string()
  .refine(
    isWebAddress,
    advise(
      'Give a whole address that starts with https:// or http://.',
      '请填写以 https:// 或 http:// 开头的完整地址。',
    ),
  );

/** An address that paths are added to. */
export const root = secret(
  tidied(webAddress, (typed) => typed.replace(/\/+$/, '')),
  'address',
);

export const webhook = secret(tidied(webAddress), 'webhook');

export const proxy = secret(
  tidied(
    z
      .string()
      .refine(
        (value) => !/^socks/i.test(value),
        advise(
          "SOCKS proxies are not supported. Use your proxy's HTTP port, such as http://127.0.0.1:7890.",
          '不支持 SOCKS 代理。请改用代理软件的 HTTP 端口，例如 http://127.0.0.1:7890。',
        ),
      )
      .refine(
        isWebAddress,
        advise('Give an HTTP proxy, such as http://127.0.0.1:7890.', '请填写 HTTP 代理，例如 http://127.0.0.1:7890。'),
      ),
    (typed) => (/^[^/]+:\d+$/.test(typed) ? `http://${typed}` : typed),
  ),
  'address',
);

export const folder = tidied(
  z
    .string()
    .refine(
      (value) => (isAbsolute(value) || /^~(\/|$)/.test(value)) && !/\p{Cc}/u.test(value),
      advise('Give a full path, or one that starts with ~/.', '请填写完整路径，或以 ~/ 开头的路径。'),
    ),
);

function zoneNamed(name: string): string | undefined {
  try {
    return new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

export const timezone = tidied(
  z.string().refine(
    zoneNamed,
    advise('Name a time zone, such as Asia/Shanghai or UTC.', '请填写时区名称，例如 Asia/Shanghai 或 UTC。', (typed) =>
      nearest(typed, Intl.supportedValuesOf('timeZone')),
    ),
  ),
  // Only the case is corrected: the runtime's own name for a zone can be an outdated one.
  (typed) => [zoneNamed(typed)].find((zone) => zone?.toLowerCase() === typed.toLowerCase()) ?? typed,
);

export const toolName = tidied(
  z
    .string()
    .refine(
      (value) => /^([\w.-]+\*?|\*)$/.test(value),
      advise(
        'Give the name of a tool (write_file), or a prefix (mcp__*).',
        '请填写工具名（write_file）或前缀（mcp__*）。',
      ),
    ),
);

/** A whole channel, or one chat in it as `channel:chatId`. */
export function chat(channels: readonly string[]): Field<string> {
  const channelOf = (value: string): string => value.replace(/:.+/s, '');
  return tidied(
    z.string().refine(
      (value) => channels.includes(channelOf(value)),
      advise(
        `Give a channel (${channels.join(', ')}), or channel:chatId.`,
        `请填写渠道（${channels.join('、')}），或 渠道:聊天ID。`,
        (typed) => nearest(channelOf(typed), channels),
      ),
    ),
    (typed) => typed.replace(/\s*:\s*/, ':').replace(/^[^:]+/, (channel) => channel.toLowerCase()),
  );
}
