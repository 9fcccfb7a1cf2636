import { viewerFor } from '../../agent/requests/viewer.ts';
import { checkImage } from '../../tools/images/check-image.ts';
import { Checks } from '../../tools/images/checks.ts';
import { readImage } from '../../tools/images/read-image.ts';
import type { Means } from '../../tools/images/readers.ts';
import type { Feature, Parts } from './contract.ts';

export function images({ home, db, config, env, built }: Parts): Feature {
  const means: Means = {
    home,
    config,
    env,
    viewer: ({ callerId }) => viewerFor(built(), callerId, config().vision.model),
  };
  return { tools: [readImage(means), checkImage(means, new Checks(db))] };
}
