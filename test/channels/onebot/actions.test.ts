import { expect, test } from 'vitest';
import { z } from 'zod';
import { Actions, DEADLINE_MS } from '../../../src/channels/onebot/actions.ts';

test('a send whose link drops before the answer may have arrived', async () => {
  const actions = new Actions({ send: () => {} });
  const sending = actions.call('send_private_msg', {}, z.unknown(), DEADLINE_MS.send);
  actions.abandon();
  await expect(sending).rejects.toMatchObject({ failure: 'retry', mayHaveArrived: true });
});
