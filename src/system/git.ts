/**
 * How the gateway itself starts git. It then runs no file monitor and fetches nothing, whatever the repository's config
 * says, which a sandboxed command may have written.
 */
export function guardedGit(args: string[], env: NodeJS.ProcessEnv): { args: string[]; env: NodeJS.ProcessEnv } {
  const settings = ['core.fsmonitor=false', 'core.quotepath=false', 'diff.relative=false'];
  return {
    args: [...settings.flatMap((setting) => ['-c', setting]), ...args],
    env: { ...env, GIT_ALLOW_PROTOCOL: '' },
  };
}
