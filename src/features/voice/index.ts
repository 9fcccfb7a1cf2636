// Voice messages: decodes a recording, and has a speech service transcribe it.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { transcriber } from './transcriber.ts';

export function voice(core: Core): Feature {
  return {
    services: { transcribe: transcriber(core) },
    settings: async () => (await import('./settings.ts')).speechSettings(core),
  };
}
