// Errors that every platform shares. `name` is the platform's display name.
import { clipped } from '../../i18n/format.ts';
import { type Text, t } from '../../i18n/text.ts';
import { networkReason } from '../../system/http.ts';
import { SendError, type SendFailure } from '../contract.ts';

const MAX_REASON_LENGTH = 200;

/** Like `t`, for a sentence with a platform's name in it. Chinese sets a Latin name off with spaces. */
export function platformText(en: string, zh: string): Text {
  return t(en, zh.replace(/(?<=\p{sc=Han})(?=[a-z])|(?<=[a-z])(?=\p{sc=Han})/giu, ' '));
}

function statusNote(status: number | undefined): Text {
  return status ? t(` (HTTP ${status})`, `（HTTP ${status}）`) : t('', '');
}

/** Whether an HTTP status is that of an outage or a rate limit. */
export function isTemporaryStatus(status: number): boolean {
  return status >= 500 || status === 429;
}

/** The deadline passed. For a long poll that can be routine. */
export class TimedOut extends SendError {
  override mayHaveArrived = true;

  constructor(name: Text) {
    super('retry', platformText(`${name.en} did not answer in time.`, `${name.zh}没有及时响应。`));
  }
}

export function cancelled(): SendError {
  return new SendError('retry', t('The request was cancelled.', '请求已取消。'));
}

export function unreachable(name: Text, error: unknown): SendError {
  const why = networkReason(error);
  const failure = new SendError(
    'retry',
    platformText(
      `Cannot reach ${name.en} (${why}). Check the network or the proxy.`,
      `连不上${name.zh}（${why}）。请检查网络或代理。`,
    ),
  );
  failure.mayHaveArrived = ['ECONNRESET', 'UND_ERR_SOCKET'].includes(why);
  return failure;
}

/** Something else answered, such as a proxy or a login page. */
export function unexpectedResponse(name: Text, status?: number): SendError {
  const { en, zh } = statusNote(status);
  return new SendError(
    'retry',
    platformText(
      `The answer did not come from ${name.en}'s API${en}. Check the proxy and apiRoot.`,
      `收到的响应不是来自${name.zh}的接口${zh}。请检查代理和 apiRoot。`,
    ),
  );
}

/** The platform named an address that `isOwnAddress` does not accept. */
export function untrustedAddress(name: Text, failure: SendFailure): SendError {
  return new SendError(
    failure,
    platformText(
      `The address given is not one of ${name.en}'s, so it was not used. Check the proxy and apiRoot.`,
      `给出的地址不属于${name.zh}，因此没有使用。请检查代理和 apiRoot。`,
    ),
  );
}

export function slowDown(name: Text): Text {
  return platformText(`${name.en} asks the bot to slow down.`, `${name.zh}正在限流，稍后会重试。`);
}

export function unavailable(name: Text, status?: number): Text {
  const { en, zh } = statusNote(status);
  return platformText(`${name.en} is busy or not available${en}.`, `${name.zh}服务繁忙或暂时不可用${zh}。`);
}

/** For a refusal that has no advice of its own. `reason` is the platform's code and words. */
export function refused(name: Text, reason: string): Text {
  const why = clipped(reason.replace(/\s+/g, ' ').trim(), MAX_REASON_LENGTH);
  return platformText(`${name.en} refused the request (${why}).`, `${name.zh}拒绝了请求（${why}）。`);
}

export function undecryptable(): SendError {
  return new SendError('permanent', t('It could not be decrypted. Send it again.', '文件无法解密，请重新发送。'));
}
