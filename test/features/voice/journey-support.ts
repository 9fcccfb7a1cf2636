import { FakeSpeech } from '../../fakes/speech.ts';

export async function listening(World, settings = {}) {
  const speech = await FakeSpeech.start();
  const world = await World.create({
    speech: { baseUrl: speech.url, apiKey: speech.apiKey, ...settings },
    channels: { telegram: { guests: [2002] } },
  });
  const speak = (answers, options = {}) => {
    speech.answers.push(...[answers].flat());
    return world.telegram.say(undefined, { voice: true, ...options });
  };
  return { world, speech, speak };
}
