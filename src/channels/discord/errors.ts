// Maps Discord's errors and close codes to `SendError` and `LinkDown`.

import { type Text, t, verbatim } from '../../i18n/text.ts';
import { SendError, type SendFailure } from '../contract.ts';
import { refused, slowDown, unavailable, unexpectedResponse } from '../kit/errors.ts';
import { LinkDown } from '../kit/reconnect.ts';

export const DISCORD = verbatim('Discord');

export const CODE = {
  unknownChannel: 10003,
  unknownMessage: 10008,
  tooLarge: 40005,
  noAccess: 50001,
  closedDms: 50007,
  noPermission: 50013,
  badForm: 50035,
  archivedThread: 50083,
  noSharedServer: 50278,
  lockedThread: 160005,
} as const;

const MIN_WAIT_MS = 1000;

const BAD_TOKEN = t(
  'Discord does not accept the bot token. Reset it on the Bot page of the Developer Portal, and use the new one.',
  'Discord 不接受这个机器人 token。请在开发者后台的 Bot 页面重置，并换用新的。',
);
const NO_INTENT = t(
  'Discord has not granted Message Content Intent. Turn it on in the Developer Portal and restart, or turn messageContent off.',
  'Discord 没有授予 Message Content Intent。请在开发者后台开启后重启，或关闭 messageContent。',
);
const NO_DMS = t(
  'The bot may not write to this person. They must share a server with it, allow direct messages, and write to it.',
  '机器人无法私信对方。对方需要与它同在一个服务器、允许私信，并给它发一条消息。',
);
const NO_PERMISSION = t(
  'The bot lacks a permission in this Discord channel. Let it view the channel, send messages and attach files.',
  '机器人在这个 Discord 频道缺少权限。请允许它查看频道、发送消息和添加附件。',
);

/** Discord answered, and said no. */
export class Refusal extends SendError {
  constructor(
    status: number,
    override readonly code?: number | string,
    description = '',
  ) {
    super(...classify(status, code, description));
  }
}

function classify(status: number, code: Refusal['code'], description: string): [SendFailure, Text] {
  if (status === 401) return ['sign-in', BAD_TOKEN];
  if (status === 413 || code === CODE.tooLarge) {
    return ['permanent', t('The file is too large for Discord.', '文件太大，Discord 不接受。')];
  }
  if (status >= 500) return ['retry', unavailable(DISCORD, status)];
  if (typeof code !== 'number') return ['retry', unexpectedResponse(DISCORD, status).text];
  if (code === CODE.closedDms || code === CODE.noSharedServer) return ['hold', NO_DMS];
  if (code === CODE.noAccess || code === CODE.noPermission) return ['permanent', NO_PERMISSION];
  return [code === CODE.badForm ? 'format' : 'permanent', refused(DISCORD, `${code} ${description}`)];
}

/** A `catch` handler that ignores one expected error code. */
export function ignoring(code: number): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof Refusal && error.code === code)) throw error;
  };
}

/** A `catch` handler that ignores Discord's refusals, except those that a retry or a new token can fix. */
export function ignoreUnlessTemporary(error: unknown): undefined {
  if (!(error instanceof Refusal) || error.failure === 'retry' || error.failure === 'sign-in') throw error;
}

export function rateLimited(waitMs: number): SendError {
  return new SendError('retry', slowDown(DISCORD), waitMs > 0 ? waitMs : MIN_WAIT_MS);
}

/** Nothing unless connecting again with the same settings would be refused again. */
export function finalClose(code: number): LinkDown | undefined {
  if (code === 4004) return new LinkDown(BAD_TOKEN, Number.POSITIVE_INFINITY);
  if (code === 4014) return new LinkDown(NO_INTENT, Number.POSITIVE_INFINITY);
  if (code < 4010 || code > 4013) return undefined;
  return new LinkDown(
    t(
      `Discord does not accept this kind of connection (${code}). Update Nodgate, or give it a bot of its own.`,
      `Discord 不接受这种连接（${code}）。请升级 Nodgate，或为它单独建一个机器人。`,
    ),
    Number.POSITIVE_INFINITY,
  );
}
