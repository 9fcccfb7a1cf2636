// The POSIX shell scripts around a child process. A waiting `sh` costs far less than a second Node.

/**
 * Leads the process group, and runs its arguments in it. It names the group to the watcher on descriptor 3
 * before anything starts, so there is no moment in which the gateway could die and leave it unwatched.
 * The program's status goes to descriptor 4; the leader itself ends when nothing holds the output open.
 *
 * `cat` gives the program a real pipe. Node's are sockets, on which Linux refuses `> /dev/stderr`.
 * The traps keep all this standing through a TERM, to pass on the program's last words.
 */
export const LEADER = `
echo $$ >&3 || exit
exec 3>&-
trap : TERM
{ trap : TERM; (exec "$@" 2>&1 4>&-); echo $? >&4; } | { trap '' TERM; exec cat; }
`;

/** Gives a program its input through a real pipe too, so that it can open `/dev/stdin`. */
export const PIPED_STDIN = 'cat 2>/dev/null | "$@"';

/** Moves a program's standard output to descriptor 5, apart from its standard error. */
export const SEPARATE_STDOUT = 'exec "$@" >&5 5>&-';

/** The watcher's exit code when it had to end something. */
export const ENDED_CHILDREN = 3;

/**
 * Reads the group's id, then waits. A second line says that the program has exited, and stragglers such as
 * the `tee` in `> >(tee log)` get a moment to finish. If some stay, or if the input just ends, because the gateway
 * closed it or died, it ends the group: TERM, two seconds to tidy up, then KILL.
 *
 * Where there is a /proc, it also finds those that left the group, by the mark ($1) in their environment,
 * and does not wait for zombies, which some containers never collect.
 */
export const WATCHER = `
trap '' HUP INT TERM
mark=NODGATE_PROCESS=$1
read -r group || exit
matching() { printf '%s\\n' /proc/[0-9]*/"$1" | xargs grep -ls "$2" | cut -d/ -f3; }
member=") [^Z] [0-9]* $group "
empty() { ! kill -s 0 -- "-$group" || { [ -r /proc/self/stat ] && [ -z "$(matching stat "$member")" ]; }; }
gone() { empty && [ -z "$(matching environ "$mark")" ]; }
strays() { for pid in $(matching environ "$mark"); do grep -qs "$member" "/proc/$pid/stat" || echo "$pid"; done; }
within() { tenths=$1; until "$2"; do [ $((tenths -= 1)) -ge 0 ] || return; sleep 0.1; done; }

read -r exited && within 3 empty && exit
kill -s TERM -- "-$group" $(strays)
within 20 gone || { kill -s KILL -- "-$group" $(strays); within 5 gone; }
exit ${ENDED_CHILDREN}
`;
