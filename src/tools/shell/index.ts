import type { Tool } from '../contract.ts';
import { manageProcess } from './manage-process.ts';
import { runBash, type ShellDependencies } from './run-bash.ts';

export function shellTools(dependencies: ShellDependencies): Tool[] {
  return [runBash(dependencies), manageProcess(dependencies.jobs)];
}
