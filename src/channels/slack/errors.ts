// Maps Slack's error names to `SendError`.
import { type Text, t, verbatim } from '../../i18n/text.ts';
import { SendError, type SendFailure } from '../contract.ts';
import { refused, slowDown, unavailable } from '../kit/errors.ts';

export const SLACK = verbatim('Slack');

const DEFAULT_WAIT_MS = 5000;
const SIGN_IN = [
  'invalid_auth',
  'not_authed',
  'token_revoked',
  'token_expired',
  'account_inactive',
  'not_allowed_token_type',
];
const UNCONFIRMED = ['internal_error', 'fatal_error'];
const FORMAT = ['invalid_blocks', 'invalid_blocks_format', 'msg_too_long', 'msg_blocks_too_long'];

const BAD_TOKEN = t(
  'Slack does not accept the bot token. Copy the one that starts with xoxb- from Install App into "token".',
  'Slack 不接受这个机器人 token。请在 Install App 页面复制以 xoxb- 开头的那个，填入 "token"。',
);
export const BAD_APP_TOKEN = t(
  'Slack does not accept the app-level token. Under Basic Information, generate one with connections:write, and put it in "appToken". It starts with xapp-.',
  'Slack 不接受这个 App-Level Token。请在 Basic Information 页面生成一个带 connections:write 权限的（以 xapp- 开头），填入 "appToken"。',
);
const NOT_INVITED = t(
  'The bot is not in this Slack channel. Invite it, and then mention it.',
  '机器人不在这个 Slack 频道里。请先邀请它，再 @ 它。',
);
const NO_MESSAGES_TAB = t(
  "The Slack app's Messages Tab is off. Turn it on under App Home.",
  'Slack 应用的 Messages Tab 没有开启。请在 App Home 页面开启。',
);

export function lacksScopes(scopes: string): Text {
  return t(
    `The Slack app lacks a permission (${scopes}). Add it under OAuth & Permissions, and reinstall the app.`,
    `Slack 应用缺少权限（${scopes}）。请在 OAuth & Permissions 页面添加，然后重新安装应用。`,
  );
}

/** Slack answered, and said no. `needed` is the scope that was missing. */
export class Refusal extends SendError {
  constructor(
    override readonly code: string,
    needed = '?',
  ) {
    super(...classify(code, needed));
    this.mayHaveArrived = UNCONFIRMED.includes(code);
  }
}

function classify(code: string, needed: string): [SendFailure, Text] {
  if (SIGN_IN.includes(code)) return ['sign-in', BAD_TOKEN];
  if (code === 'service_unavailable' || UNCONFIRMED.includes(code)) return ['retry', unavailable(SLACK)];
  if (code === 'not_in_channel') return ['hold', NOT_INVITED];
  if (code === 'missing_scope') return ['permanent', lacksScopes(needed)];
  if (code === 'messages_tab_disabled') return ['permanent', NO_MESSAGES_TAB];
  return [FORMAT.includes(code) ? 'format' : 'permanent', refused(SLACK, code)];
}

export function rateLimited(headers: Headers): SendError {
  const seconds = Number(headers.get('retry-after'));
  return new SendError('retry', slowDown(SLACK), seconds > 0 && seconds <= 3600 ? seconds * 1000 : DEFAULT_WAIT_MS);
}

export function isRefusal(error: unknown, ...codes: string[]): boolean {
  return error instanceof Refusal && codes.includes(error.code);
}

/** A `catch` handler that ignores the expected errors. */
export function ignoring(...codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (!isRefusal(error, ...codes)) throw error;
  };
}
