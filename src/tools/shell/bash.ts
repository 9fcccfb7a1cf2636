// The bash that runs a command line. Pure.

/** Without --norc, some builds of bash read ~/.bashrc when the gateway was started over ssh. */
const BASH = ['bash', '--norc', '-c', '--'];

/** An `&` that is not part of `&&` or of a redirect. A wrong guess changes nothing for the command. */
const STARTS_JOB = /(?<![&<>|])&(?![&>])/;

/** Far from the descriptors that scripts choose. */
const STATUS = 87;

/**
 * Only its parent learns a process's exit code. So, as in a terminal, bash stays and waits for what the line started
 * with `&`. `first` runs before that wait. The line comes through the environment, or `pgrep -f` would find this bash.
 */
function waitingScript(first: string): string {
  const wait = 'for job in $jobs; do wait "$job" || code=$?; done';
  const onExit = `{ code=$?; jobs=$(jobs -pr); [ -n "$jobs" ] && ${first} && ${wait}; exit "$code"; } 2>/dev/null`;
  return `trap '${onExit}' EXIT; eval "unset NODGATE_LINE; $NODGATE_LINE"`;
}

export interface Bash {
  argv: string[];
  env: NodeJS.ProcessEnv;
  /** It writes the line's own status to descriptor 4, before it waits. */
  reportsEarly: boolean;
}

/** `mayStay`: what it leaves running becomes a job. */
export function bashFor(line: string, mayStay: boolean, isBackground: boolean): Bash {
  if (!mayStay || !STARTS_JOB.test(line)) return { argv: [...BASH, line], env: {}, reportsEarly: false };
  const script = isBackground
    ? waitingScript('true')
    : `exec ${STATUS}>&4 4>&-; ${waitingScript(`echo "$code" >&${STATUS} && code=0`)}`;
  return { argv: [...BASH, script], env: { NODGATE_LINE: line }, reportsEarly: !isBackground };
}
