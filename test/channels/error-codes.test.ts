import { expect, test } from 'vitest';
import { apiError } from '../../src/channels/dingtalk/errors.ts';
import { refusalIn } from '../../src/channels/qq/errors.ts';

test.each([
  [refusalIn, 400, { code: 40034006, message: 'known' }],
  [refusalIn, 400, { code: 49999999, message: 'unknown' }],
  [apiError, 400, { code: 'invalidParameter.msgParam.invalid' }],
  [apiError, 403, { code: 'Forbidden.AccessDenied.IpNotInWhiteList' }],
])("a refusal keeps the platform's code, for the report of a live check (%#)", (errorOf, status, body) => {
  expect(errorOf({ status, json: () => body }).code).toBe(body.code);
});
