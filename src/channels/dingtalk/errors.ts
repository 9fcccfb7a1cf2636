// Maps DingTalk's errors to `SendError`.

import { z } from 'zod';
import { clipped } from '../../i18n/format.ts';
import { t } from '../../i18n/text.ts';
import { SendError } from '../contract.ts';
import { isTemporaryStatus, refused, unavailable, unexpectedResponse } from '../kit/errors.ts';
import type { HttpResponse } from '../kit/request.ts';

export const DINGTALK = t('DingTalk', '钉钉');

const errorBody = z.object({ code: z.string(), message: z.string().catch('') });

export function busy(): SendError {
  return new SendError('retry', unavailable(DINGTALK));
}

export function refusal(failure: 'format' | 'permanent', reason: string): SendError {
  return new SendError(failure, refused(DINGTALK, reason));
}

/** A permission that the app lacks, an address that is not on its list, or a quota that is spent. */
export class Forbidden extends SendError {
  constructor(reason: string) {
    const why = clipped(reason, 200);
    super(
      'permanent',
      t(
        `DingTalk does not allow it (${why}). Check the app's permissions, IP list and monthly quota.`,
        `钉钉不允许此操作（${why}）。请检查应用的权限、IP 白名单和本月调用额度。`,
      ),
    );
  }
}

export function isStaleToken(answer: HttpResponse): boolean {
  return answer.status === 401 || errorBody.safeParse(answer.json()).data?.code === 'InvalidAuthentication';
}

/** For an answer of the OpenAPI that is not a success. */
export function apiError(answer: HttpResponse): SendError {
  if (isTemporaryStatus(answer.status)) return busy();
  if (isStaleToken(answer)) return wrongCredentials();
  const { data } = errorBody.safeParse(answer.json());
  if (!data) return unexpectedResponse(DINGTALK, answer.status);
  if (/qps|throttl|too\.?fast/i.test(data.code)) return busy().withCode(data.code);
  const reason = `${data.code}: ${data.message}`;
  if (answer.status === 403) return new Forbidden(reason).withCode(data.code);
  return refusal(data.code.includes('msgParam') ? 'format' : 'permanent', reason).withCode(data.code);
}

/** The same for a call that holds little but the credentials, so that a bad request means bad credentials. */
export function signInError(answer: HttpResponse): SendError {
  const error = apiError(answer);
  if (error instanceof Forbidden) return new SendError('sign-in', error.text);
  return error.failure === 'retry' ? error : wrongCredentials();
}

function wrongCredentials(): SendError {
  return new SendError(
    'sign-in',
    t(
      `DingTalk does not accept the credentials. Compare "appId" and "secret" with the app's Client ID and Client Secret.`,
      '钉钉不接受这组凭证。请核对 appId、secret 与应用的 Client ID、Client Secret 是否一致。',
    ),
  );
}
