// The agent's middle layer: the operations that the loop, the commands and the features share.
import { CallPlanner } from './calls/call-planner.ts';
import { ContextBuilder } from './requests/context-builder.ts';
import { ModelCaller } from './requests/model-caller.ts';
import { TurnLimits } from './requests/turn-limits.ts';
import { Children } from './sessions/children.ts';
import { GuestSessions } from './sessions/guest-sessions.ts';
import type { AgentStores } from './stores.ts';
import { debate } from './tools/brainstorm.ts';
import { gather } from './tools/delegate.ts';
import { Lifecycle } from './turns/lifecycle.ts';
import { Progress } from './turns/progress.ts';
import { Replies } from './turns/replies.ts';

export interface AgentServices extends AgentStores {
  progress: Progress;
  lifecycle: Lifecycle;
  children: Children;
  planner: CallPlanner;
  caller: ModelCaller;
  contextBuilder: ContextBuilder;
  limits: TurnLimits;
  replies: Replies;
}

export function createServices(stores: AgentStores): AgentServices {
  const progress = new Progress(stores);
  const lifecycle = new Lifecycle({ ...stores, progress, guestSessions: new GuestSessions(stores) });
  return {
    ...stores,
    progress,
    lifecycle,
    contextBuilder: new ContextBuilder(stores),
    limits: new TurnLimits({ ...stores, lifecycle }),
    replies: new Replies({ ...stores, progress }),
    children: new Children({ ...stores, progress, followUps: { delegate: gather, brainstorm: debate } }),
    planner: new CallPlanner(stores),
    caller: new ModelCaller(stores.models, stores.budget),
  };
}
