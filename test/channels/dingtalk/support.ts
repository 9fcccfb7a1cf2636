import { FakeDingtalk, OWNER, STRANGER } from '../../fakes/dingtalk.ts';

/** The fake as the shared contract suite uses it. */
export async function startPlatform(settings = {}) {
  const dingtalk = await FakeDingtalk.start();
  const from = (stranger) => (stranger ? STRANGER : OWNER);
  return {
    dingtalk,
    channel: 'dingtalk',
    config: { ...dingtalk.config, ...settings },
    connections: () => dingtalk.stream.links.size,
    say: (text, { stranger, file } = {}) => dingtalk.say(text, { from: from(stranger), file }),
    sayUnreadable: () => dingtalk.say(undefined, { msgtype: 'hologram' }),
    repeat: (message) => dingtalk.deliver(message),
    messages: () => dingtalk.messages.filter(({ chat }) => chat === OWNER),
    // What was seen may be the copy of the command that goes ahead of its card.
    approve: async (seen, { stranger } = {}) =>
      dingtalk.tap(await dingtalk.card(seen.text), /Approve|批准/, { from: from(stranger) }),
    drop: () => dingtalk.stream.drop(),
  };
}
