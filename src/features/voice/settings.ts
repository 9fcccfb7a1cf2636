// The console's page for the speech service.
import { type Finding, ok, withDeadline } from '../../checks/finding.ts';
import type { Config } from '../../config/schema.ts';
import type { KeyRoute, SettingsPage } from '../../console/settings/contract.ts';
import type { Core } from '../../gateway/core.ts';
import type { Mask } from '../../i18n/mask.ts';
import { t } from '../../i18n/text.ts';
import { wavOf } from './audio.ts';
import { serviceOf, transcribe } from './service.ts';

const SILENCE_BYTES = 32_000;

function testService({ speech, providers }: Config, mask: Mask): Promise<Finding> {
  return withDeadline(async (signal) => {
    if (!speech) throw new Error('speech is missing');
    const file = new File([new Uint8Array(wavOf(Buffer.alloc(SILENCE_BYTES)))], 'voice.wav', { type: 'audio/wav' });
    await transcribe(serviceOf(speech, providers, mask), file, signal);
    return ok(t('The service took a short, silent recording.', '服务已正常处理一小段静音录音。'));
  }, 60);
}

/** With `provider`, either key may go to the other section's address or proxy. */
function borrowedKeys({ speech, providers }: Config): KeyRoute[] {
  const provider = speech?.provider === undefined ? undefined : providers[speech.provider];
  const key = speech?.apiKey ?? provider?.apiKey;
  if (!speech || !provider || !key) return [];
  const address = speech.apiKey && (provider.baseUrl ?? `provider ${speech.provider} ${provider.preset}`);
  return [{ key, path: ['speech', 'apiKey'], to: [address, speech.proxy ?? provider.proxy] }];
}

export function speechSettings({ config, mask }: Pick<Core, 'config' | 'mask'>): SettingsPage {
  return {
    name: 'speech',
    title: t('Speech', '语音识别'),
    summary: t('The service that turns voice messages into text', '把语音消息转成文字的服务'),
    borrowedKeys,
    groups: () => {
      const { speech, providers } = config();
      const form = {
        path: ['speech'],
        keys: ['provider', 'baseUrl', 'apiKey', 'model', 'language'],
        advanced: 'rest' as const,
        choices: { provider: Object.keys(providers).filter((name) => providers[name]?.type === 'openai') },
        isRemovable: !!speech,
        test: (draft: Config) => testService(draft, mask),
      };
      const note = t('Name one of your providers, or give an address.', '填写一个已有的服务商，或者填写地址。');
      return [{ panels: [{ id: 'speech', title: t('Speech service', '语音识别服务'), note, form }] }];
    },
  };
}
