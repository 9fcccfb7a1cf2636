import { FakeAgent } from '../../fakes/acp.ts';

/** A gateway with no provider of its own, whose default engine is the fake agent. */
export async function withEngine(World, { config = {}, engine = { asksFirst: true }, prepare, ...kind } = {}) {
  const agent = await FakeAgent.start(kind);
  const world = await World.create({
    providers: undefined,
    defaults: { engine: 'fake', model: undefined },
    engines: { fake: { ...agent.config, ...engine } },
  });
  world.configure(config);
  await prepare?.(world);
  await world.start();
  let count = 0;
  /** Sends a message, which `script` answers. Returns a function that waits for the answer. */
  const ask = (script, words = 'Do it.') => {
    const answer = `Answer ${++count}.`;
    agent.will(async (prompt) => {
      await script?.(prompt);
      if (!prompt.isCancelled) prompt.say(answer);
    });
    world.telegram.say(words);
    return () => world.telegram.sees(answer);
  };
  return { world, agent, ask };
}
