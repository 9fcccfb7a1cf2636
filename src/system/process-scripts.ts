// The POSIX shell scripts around a child process. A waiting `sh` costs far less than a second Node.

/**
 * Hands `sh` a script and its arguments through the environment, which the script then clears. On the command line
 * they would be found by `pgrep -f server` and killed by `pkill -f sleep`.
 */
export function invocation(
  name: string,
  script: string,
  args: readonly string[],
): { args: string[]; env: NodeJS.ProcessEnv } {
  const values = Object.fromEntries(args.map((value, index) => [`NODGATE_ARG_${index}`, value]));
  const names = Object.keys(values);
  const prelude = `set -- ${names.map((key) => `"$${key}"`).join(' ')}; unset NODGATE_SCRIPT ${names.join(' ')}`;
  return { args: ['-c', 'eval "$NODGATE_SCRIPT"', name], env: { ...values, NODGATE_SCRIPT: `${prelude}\n${script}` } };
}

/**
 * Leads the process group, and runs its arguments in it. It names the group to the watcher on descriptor 3
 * before anything starts, so there is no moment in which the gateway could die and leave it unwatched.
 * The program's status goes to descriptor 4, which the program itself gets only if it `reportsEarly`.
 * The leader ends when nothing holds the output open.
 *
 * `cat` gives the program a real pipe. Node's are sockets, on which Linux refuses `> /dev/stderr`.
 * The traps keep all this standing through a TERM, to pass on the program's last words.
 */
export function leaderScript(reportsEarly: boolean): string {
  return `
echo $$ >&3 || exit
exec 3>&-
trap : TERM
{ trap : TERM; (exec "$@" 2>&1 ${reportsEarly ? '' : '4>&-'}); echo $? >&4; } | { trap '' TERM; exec cat; }
`;
}

/** Gives a program its input through a real pipe too, so that it can open `/dev/stdin`. */
export const PIPED_STDIN = 'cat 2>/dev/null | "$@"';

/** Moves a program's standard output to descriptor 5, apart from its standard error. */
export const SEPARATE_STDOUT = 'exec "$@" >&5 5>&-';

/** The watcher's exit code when it had to end something. */
export const ENDED_CHILDREN = 3;

/**
 * Functions over the processes of `$group`. Where there is a /proc, they also find those that left the group, by the
 * `$mark` in their environment, and do not wait for zombies, which some containers never collect.
 * `end_all` sends TERM, gives two seconds to tidy up, and then sends KILL.
 *
 * The id of an empty group can be given to another process. Once the file `$disbanded` exists, that id is not used.
 */
const GROUP_FUNCTIONS = `
trap '' HUP INT TERM PIPE
matching() { printf '%s\\n' /proc/[0-9]*/"$1" | xargs grep -ls "$2" | cut -d/ -f3; }
signal_group() { [ ! -e "$disbanded" ] && kill -s "$1" -- "-$group"; }
members() { signal_group 0 && matching stat ") [^Z] [0-9]* $group "; }
marked() { matching environ "NODGATE_PROCESS=$mark"; }
empty() { ! signal_group 0 || { [ -r /proc/self/stat ] && [ -z "$(members)" ]; }; }
gone() { empty && [ -z "$(marked)" ]; }
strays() { for stray in $(marked); do grep -qs ") [^Z] [0-9]* $group " "/proc/$stray/stat" || echo "$stray"; done; }
signal_all() { outside=$(strays); signal_group "$1"; kill -s "$1" $outside; }
within() { tenths=$1; shift; until "$@"; do [ $((tenths -= 1)) -ge 0 ] || return; sleep 0.1; done; }
end_all() { signal_all TERM; within 20 gone || { signal_all KILL; within 5 gone; }; }
`;

/**
 * Ends the group if its input ends, because the gateway closed it or died. Until then it reads lines:
 * - the group's id, from the leader;
 * - `exited`: the program has. Stragglers such as the `tee` in `> >(tee log)` get a moment, and the rest is ended;
 * - `check`: the same, but it answers `left` if something stays, and reads on;
 * - `kept`: a keeper has taken over.
 */
export const WATCHER = `
mark=$1
${GROUP_FUNCTIONS}
while read -r line; do
  case $line in
    exited) within 3 empty && exit; break ;;
    check) within 3 gone && exit; echo left ;;
    kept) kept=yes ;;
    *) group=$line ;;
  esac
  [ "$kept" ] && [ "$group" ] && exit
done
[ "$group" ] || exit
end_all
exit ${ENDED_CHILDREN}
`;

/** The log is moved aside at this size. Two parts are kept, and each can be up to twice as long. */
const LOG_PART_BYTES = 1024 * 1024;

/**
 * Looks after a group for as long as any of it runs, with or without the gateway. It starts with the group's output on
 * descriptor 0, the watcher's input on 1 and the leader's status on 2. Its arguments are the group, the mark and the
 * paths whose replacement must end the group. All that it has to say is in its working folder:
 * - `control` is a named pipe. A line written to it ends the group, and it has a reader only while the keeper lives;
 * - `pid` is its own, for entering its namespace;
 * - `log.old` and `log` are the end of the output. `dd` writes each piece as it comes, where `head` would buffer;
 * - `status` is the exit code, unless other processes ran on after it;
 * - `replaced` and `ended` are made when that has happened.
 */
export const KEEPER = `
exec 3<&0 4<&2 2>/dev/null </dev/null
group=$1 mark=$2 disbanded=disbanded
shift 2
${GROUP_FUNCTIONS}
identify() { [ $# = 0 ] || ls -di -- "$@"; }
alive() { [ "$1" ] && read -r stat <"/proc/$1/stat" && case $stat in *') Z '*) false ;; esac; }
keep_log() {
  size=0
  while dd bs=${LOG_PART_BYTES / 64} count=64 >>log && before=$size && size=$(wc -c <log) && [ $size -gt $before ]; do
    [ $size -lt ${LOG_PART_BYTES} ] || { mv log log.old; size=0; }
  done
  cat
}

known=$(identify "$@")
echo $$ >pid
mkfifo control && exec 5<>control || exit
echo kept
exec >/dev/null

keep_log <&3 4<&- 5<&- &
logger=$!
{ read -r code && within 5 gone || code=; echo "$code" >status; } <&4 3<&- 5<&- &
while read -r line; do end_all; done <&5 3<&- 4<&- &
listener=$!
exec 3<&- 4<&-

while alive "$pid" || { ! gone && pid=$({ members; marked; } | head -n 1); }; do
  sleep 0.5
  signal_group 0 || echo >disbanded
  [ "$(identify "$@")" = "$known" ] || { echo >replaced; end_all; }
done
kill -s KILL $listener
wait $logger
within 10 test -s status
echo >ended
`;
