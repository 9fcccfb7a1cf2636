import type { Audience, CallContext } from '../../tools/contract.ts';
import type { PrivatePaths } from '../../tools/shell/confinement.ts';

export interface ScriptDependencies {
  env(): NodeJS.ProcessEnv;
  privatePaths(): PrivatePaths;
  /** What the owner's rules keep from being read: these paths, or `all`. */
  denied(cwd: string): { paths: string[]; all: boolean };
  /** The secret files in these folders. */
  secretsIn(folders: string[], context: CallContext, signal: AbortSignal): Promise<string[]>;
  pythonFolder: string;
  memoryMb(): number;
  /** Whether nothing may run without a sandbox. */
  mustConfine(): boolean;
  skillFolder(name: string, audience: Audience): string | undefined;
}
