import { names } from './names.ts';

const FILES = names(`
  /etc/debian_version /etc/issue /etc/hostname /etc/timezone /etc/shells
  /proc/cpuinfo /proc/meminfo /proc/loadavg /proc/uptime /proc/version /proc/stat /proc/vmstat /proc/swaps
  /proc/diskstats /proc/partitions /proc/filesystems /System/Library/CoreServices/SystemVersion.plist`);

const RELEASE = /^\/(etc|usr\/lib)\/(os|lsb|system|redhat|centos|fedora|rocky|alpine|arch)-release$/;

/** Whether a real path holds only public facts about the system, like those that `uname` and `free` show. */
export function isSystemFact(path: string): boolean {
  return FILES.has(path) || RELEASE.test(path);
}
