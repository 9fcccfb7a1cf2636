import type { Config } from '../../config/schema.ts';
import type { Network } from '../../system/route.ts';
import type { Fetch } from '../../tools/contract.ts';

export interface FetchDependencies {
  config(): Config;
  env(): NodeJS.ProcessEnv;
  network: Network;
  /** The rules that name this address, to deny or to ask. */
  rulesOn(step: Fetch): string[];
}
