import { expect, test } from 'vitest';
import { FakeAgent } from '../fakes/acp.ts';
import { startMcpOAuth, visit } from '../fakes/mcp-oauth.ts';
import { linkIn, use } from '../features/mcp-client/journey-support.ts';
import { FULL_AUTO } from '../journeys/kit.ts';
import { World } from '../support/gateway.ts';
import { crashThroughout } from './rounds.ts';

// Each wait within them has a deadline of its own.
const LONG = { timeout: 0 };

test("an engine's commands run once, after their cards", LONG, async () => {
  const agent = await FakeAgent.start();
  const engines = { fake: { ...agent.config, asksFirst: true } };
  const world = await World.create({ defaults: { engine: 'fake', model: undefined }, engines });
  await crashThroughout(world, async (round) => {
    const logs = ['first', 'second'].map((name) => `${name}-${round.commit}`);
    let left = [];
    // It does as it is told, every time. So only the gateway can keep a command from running twice.
    agent.unscripted = async (prompt) => {
      const { text } = prompt;
      const again = logs.findIndex((log) => text.includes('Make exactly this call') && text.includes(log));
      if (again >= 0 || text.includes('Do it.')) left = logs.slice(Math.max(0, again));
      else if (text.includes('This is what became of a call') && left[0] === lastStored()) left.shift();
      for (; left.length > 0 && !prompt.isCancelled; left.shift()) await prompt.bash(`echo ran >> ${left[0]}`);
      if (!prompt.isCancelled) prompt.say('All done.');
    };
    const cardsOf = (log) => world.telegram.messages.filter(({ text }) => text.includes(log));
    const lastStored = () => logs.findLast((log) => cardsOf(log).length > 0);
    await round.arm();
    world.telegram.say('Do it.');
    await round.sees(/All done/);
    await round.settle();

    for (const log of logs) {
      const isUnknown = cardsOf(log).some(({ text }) => text.includes('Outcome unknown'));
      expect(isUnknown && round.died ? [undefined, '', 'ran\n'] : ['ran\n'], log).toContain(world.read(log));
      expect(
        cardsOf(log).some(({ text }) => text.includes('Approved')),
        log,
      ).toBe(true);
    }
    round.expectToldOnce(/All done/);
  });
});

test('a sign-in to an MCP server is finished and told once, and outlasts its refresh', LONG, async () => {
  const { config, provider, notes } = await startMcpOAuth();
  const world = await World.create({ ...FULL_AUTO, mcp: { servers: { s: config } } });
  await crashThroughout(world, async (round) => {
    await round.command('/mcp logout s', /Signed out/);
    await round.arm();
    const issued = provider.issued.length;
    const address = await visit(linkIn(await round.command('/mcp login s', /copy its address/)));
    const { text } = await round.command(address, /Signed in to s|Could not sign in/);
    expect(provider.issued, 'one pair of tokens').toHaveLength(issued + 2);
    // A code works once, so an answer that is on its way at the kill is lost.
    if (text.includes('Could not')) return expect(round.died).toBe(true);

    provider.tokens.clear();
    notes.length = 0;
    const [result] = (await round.turn(use('say'))).results;
    if (result.text.includes('/mcp login'))
      expect([round.died, provider.presented.has(provider.issued.at(-2))]).toEqual([true, false]);
    else expect(result.text).toMatch(round.died ? /^\{\}$|Outcome unknown/ : /^\{\}$/);
    expect(result.failed ? [0, 1] : [1], 'calls to the server').toContain(notes.length);
    round.expectToldOnce(/Signed in to s/);
  });
});
