// The agent's middle layer: the operations that the loop, the commands and the features share.
import { CallPlanner } from './calls/call-planner.ts';
import { ModelCaller } from './requests/model-caller.ts';
import { Children } from './sessions/children.ts';
import { GuestSessions } from './sessions/guest-sessions.ts';
import type { AgentStores } from './stores.ts';
import { debate } from './tools/brainstorm.ts';
import { gather } from './tools/delegate.ts';
import { Lifecycle } from './turns/lifecycle.ts';
import { Progress } from './turns/progress.ts';

export interface AgentServices extends AgentStores {
  progress: Progress;
  lifecycle: Lifecycle;
  children: Children;
  planner: CallPlanner;
  caller: ModelCaller;
}

export function createServices(stores: AgentStores): AgentServices {
  const progress = new Progress(stores);
  return {
    ...stores,
    progress,
    lifecycle: new Lifecycle({ ...stores, progress, guestSessions: new GuestSessions(stores) }),
    children: new Children({ ...stores, progress, followUps: { delegate: gather, brainstorm: debate } }),
    planner: new CallPlanner(stores),
    caller: new ModelCaller(stores.models, stores.budget),
  };
}
