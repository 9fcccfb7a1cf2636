// Builds the agent in three layers: stores, services, and the loop on top. A lower layer reaches a higher one only by events.
import { Agent } from './agent.ts';
import { CallRunner } from './calls/call-runner.ts';
import { CallStep } from './calls/call-step.ts';
import { applyDecision } from './calls/decisions.ts';
import { Compactor } from './compaction/compactor.ts';
import { TurnLoop } from './loop.ts';
import { ModelFallback } from './requests/model-fallback.ts';
import { RequestStep } from './requests/request-step.ts';
import { Withholding } from './requests/withholding.ts';
import { type AgentServices, createServices } from './services.ts';
import { type AgentInputs, createStores } from './stores.ts';
import { Verifier } from './turns/verifier.ts';

export interface AgentParts extends AgentServices {
  agent: Agent;
}

export function assembleAgent(inputs: AgentInputs): AgentParts {
  const services = createServices(createStores(inputs));
  const { db, events, cards, children } = services;
  const runner = new CallRunner(services);
  const withholding = new Withholding(services);
  const loop = new TurnLoop({
    ...services,
    callStep: new CallStep({ ...services, runner }),
    builtIn: new RequestStep({
      ...services,
      compactor: new Compactor({ ...services, withholding }),
      withholding,
      fallback: new ModelFallback(services),
    }),
    verifier: new Verifier(services),
  });
  const parts = { ...services, agent: new Agent({ ...services, loop, runner }) };

  events.on('wake', (sessionId) => loop.wake(sessionId));
  events.on('turnEnded', (turn) => {
    children.ended(turn);
    db.afterCommit(() => loop.interrupt(turn.sessionId));
  });
  cards.on('closed', (card, decision) => applyDecision(parts, card, decision));
  return parts;
}
