// Pairing goes through a real gateway, so whatever else is sent to the bot meanwhile is stored and answered as usual.
import type { Setup } from '../../channels/setup-contract.ts';
import { SETUPS } from '../../channels/setups.ts';
import { type Finding, fault, faultOf, ok, warning } from '../../checks/finding.ts';
import { askGateway, gatewayStatus, isGatewayRunning } from '../../gateway/control.ts';
import type { Gateway } from '../../gateway/gateway.ts';
import { LIFETIME_MINUTES } from '../../gateway/intake/pairing.ts';
import { joined, type Text, t } from '../../i18n/text.ts';
import { pause } from '../../system/pause.ts';
import { channelsWithoutOwner } from '../checks/database.ts';
import { startTemporaryGateway } from '../temporary-gateway.ts';
import { type PromptContext, SKIP } from './form.ts';
import { addOwner } from './sections.ts';
import { setUpChannel } from './steps.ts';

const POLL_INTERVAL_MS = 250;
const WAITING = t('Waiting for your message (Enter skips)', '正在等待你的消息（回车跳过）');
const NOT_PAIRED = t(
  'Not paired yet. While Nodgate runs, "nodgate pair" shows a new code.',
  '尚未配对。Nodgate 运行时，可用“nodgate pair”获取新的配对码。',
);

/** Resolves when the channel has an owner, when it has a failure other than `reported`, or when `signal` aborts. */
async function waitForOwner(
  { home, store }: PromptContext,
  channel: string,
  reported: Text | undefined,
  signal: AbortSignal,
): Promise<Finding> {
  for (; !signal.aborted; await pause(POLL_INTERVAL_MS, signal)) {
    if (!channelsWithoutOwner(home, store.refresh()).includes(channel))
      return ok(t('Paired. You are the owner.', '配对成功，你已是所有者。'));
    const health = (await gatewayStatus(home))?.connectors.find(
      ({ kind, name }) => kind === 'channel' && name === channel,
    );
    if (health?.reason && health.reason.en !== reported?.en) return fault(health.reason);
  }
  return warning(NOT_PAIRED);
}

async function pairByCode(context: PromptContext, channel: string, setup: Setup<unknown>): Promise<void> {
  const { screen, home } = context;
  const issued = await askGateway(home, { op: 'pair' });
  screen.say(joined([setup.onceConnected, ...(issued?.lines ?? [])], '\n\n'));
  const expiry = AbortSignal.timeout(LIFETIME_MINUTES * 60_000);
  let reported: Text | undefined;
  for (;;) {
    const found = await screen.withSpinner(WAITING, (enter) =>
      waitForOwner(context, channel, reported, AbortSignal.any([enter, expiry])),
    );
    screen.report(found);
    if (found.level !== 'fault') return;
    const next = await screen.choose(t('What now?', '接下来怎么做？'), [
      { value: 'retype', label: t('Enter the credentials again', '重新填写凭据') },
      { value: 'wait', label: t('Keep waiting', '继续等待') },
      SKIP,
    ]);
    if (next === 'skip') return screen.report(warning(NOT_PAIRED));
    reported = next === 'wait' ? found.text : undefined;
    if (next === 'retype') await setUpChannel(context, channel, setup, {});
  }
}

/** Offers to pair in each chat app that has no owner. A gateway that it had to start is left for the caller to stop. */
export async function pairOwners(context: PromptContext): Promise<Gateway | undefined> {
  const { screen, home, store } = context;
  let temporary: Gateway | undefined;
  for (const [channel, setup] of SETUPS) {
    if (!channelsWithoutOwner(home, store.refresh()).includes(channel)) continue;
    const { name } = setup;
    const how = await screen.choose(
      t(
        `Who owns the bot on ${name.en}? It obeys nobody else.`,
        `${name.zh}：谁是机器人的所有者？它只听所有者的指挥。`,
      ),
      [
        { value: 'code', label: t('Me: I will send it a code', '是我：给机器人发送配对码') },
        { value: 'id', label: t('Type a user id', '直接填写用户 ID') },
        SKIP,
      ],
    );
    try {
      const id = how === 'id' && (await screen.ask(t('User id (not a name)', '用户 ID（不是用户名）')));
      if (id) screen.report(ok(addOwner(context, channel, id)));
      if (how !== 'code') continue;
      if (!(await isGatewayRunning(home))) temporary = await startTemporaryGateway((text) => screen.say(text));
      await pairByCode(context, channel, setup);
    } catch (error) {
      screen.report(faultOf(error));
      screen.report(warning(NOT_PAIRED));
    }
  }
  return temporary;
}
