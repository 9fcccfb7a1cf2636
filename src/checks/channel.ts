import { SETUPS } from '../channels/setups.ts';
import { type Config, channelsOf } from '../config/schema.ts';
import { joined, t } from '../i18n/text.ts';
import { type Finding, note, ok, withDeadline } from './finding.ts';

const ACCEPTED = t('The credentials work.', '凭据有效。');

export function checkChannel(config: Config, channel: string): Promise<Finding> {
  return withDeadline(async (signal) => {
    const setup = SETUPS.get(channel);
    if (!setup) return note(t('It has no credentials to test.', '没有需要验证的凭据。'));
    const { detail, untested } = await setup.check(channelsOf(config)[channel], signal);
    return untested ? note(untested) : ok(joined([ACCEPTED, detail]));
  });
}
