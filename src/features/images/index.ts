// Reads text and tables from pictures, and checks charts.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { checkImage } from './check-image.ts';
import { Checks } from './checks.ts';
import { readImage } from './read-image.ts';
import type { Means } from './readers.ts';
import { viewerFor } from './viewer.ts';

export function images(core: Core): Feature {
  const { home, db, config, env } = core;
  const means: Means = {
    home,
    config,
    env,
    viewer: ({ callerId }) => viewerFor(core, callerId, config().vision.model),
  };
  return { tools: [readImage(means), checkImage(means, new Checks(db))] };
}
