// Adds the core's own tools and then each feature's, in the order in which the model sees them.
import { sessionTools } from '../agent/tools/list.ts';
import type { Core } from './core.ts';
import type { Feature } from './feature.ts';
import { forgetting } from './forgetting/forgetting.ts';
import { indexing } from './indexing.ts';
import { pruning } from './pruning/pruning.ts';
import { ruleNames } from './rule-names.ts';
import { builtInTools } from './tools.ts';

/** It must only build. Work begins in the feature's `start`. */
export type FeatureFactory = (core: Core) => Feature;

function register(core: Core, feature: Feature): void {
  const { tools, toolSources, toolHook, context, connectors, services, onTurnReported, onTurnEnded } = feature;
  if (tools) core.toolbox.add(tools);
  if (toolSources) core.toolbox.addSources(toolSources);
  if (toolHook) core.toolHooks.push(toolHook);
  if (feature.engine) core.engines.provide(feature.engine);
  if (context) core.contextProviders.push(context);
  if (connectors) core.connectors.add(connectors);
  if (onTurnReported) core.events.on('turnReported', onTurnReported);
  if (feature.onTurnWaiting) core.events.on('turnWaiting', feature.onTurnWaiting);
  if (onTurnEnded) core.events.on('turnEnded', onTurnEnded);
  Object.assign(core.services, services);
}

/** Returns the features, and after them the core's upkeep tasks, which start and stop in the same way. */
export function registerFeatures(core: Core, factories: FeatureFactory[]): Feature[] {
  const features = factories.map((create) => create(core));
  core.toolbox.add(builtInTools(core));
  for (const feature of features) register(core, feature);
  core.toolbox.add(sessionTools(core));
  const sweeps = features.flatMap((feature) => feature.sweeps ?? []);
  const upkeep = [pruning(core, sweeps), ruleNames(core), indexing(core), forgetting(core, features)];
  for (const task of upkeep) register(core, task);
  return [...features, ...upkeep];
}
