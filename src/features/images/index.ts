import type { Feature, Parts } from '../../gateway/feature.ts';
import { checkImage } from './check-image.ts';
import { Checks } from './checks.ts';
import { readImage } from './read-image.ts';
import type { Means } from './readers.ts';
import { viewerFor } from './viewer.ts';

export function images({ home, db, config, env, built }: Parts): Feature {
  const means: Means = {
    home,
    config,
    env,
    viewer: ({ callerId }) => viewerFor(built(), callerId, config().vision.model),
  };
  return { tools: [readImage(means), checkImage(means, new Checks(db))] };
}
