import { t } from '../../../i18n/text.ts';
import { SendError } from '../../contract.ts';

/** A puppet's calls cannot be cancelled and may never settle, and one that hangs must not block a chat. */
export function within<Result>(ms: number, work: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const late = (): void =>
      reject(new SendError('retry', t('The puppet did not answer in time.', 'puppet 没有及时响应。')));
    const timer = setTimeout(late, ms).unref();
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
