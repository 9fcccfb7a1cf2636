// What a confined program may do, in terms that both bubblewrap and Seatbelt can enforce. Pure.
import { isWithin } from '../paths.ts';

/** Holds for a real path and all below it, until a deeper layer says otherwise. */
export type Layer =
  | { access: 'read' | 'write'; path: string }
  | { access: 'none'; path: string; isFolder: boolean }
  /** A symbolic link on the way to something that is readable. */
  | { access: 'link'; path: string; target: string };

export type SandboxPolicy =
  /** Can reach only its layers. `sharedMemory` is a folder for what POSIX keeps in /dev/shm. */
  | { kind: 'script'; layers: Layer[]; network: boolean; cwd: string; sharedMemory: string }
  /** Can reach the whole machine, except as its layers restrict it. */
  | { kind: 'command'; layers: Layer[] };

/** Outermost first, without those that change nothing. Of two layers on one path, the later holds. */
export function effectiveLayers({ kind, layers }: SandboxPolicy): Layer[] {
  const unique = [...new Map(layers.map((layer) => [layer.path, layer])).values()];
  const kept: Layer[] = [];
  for (const layer of unique.sort((a, b) => a.path.length - b.path.length)) {
    const around = kept.findLast(({ path }) => isWithin(layer.path, path))?.access;
    const given = around ?? (kind === 'script' ? 'none' : 'write');
    // A folder with a layer of its own cannot be renamed, so a writable one always counts.
    const matters = layer.access === 'link' ? given === 'none' : layer.access === 'write' || layer.access !== given;
    if (matters) kept.push(layer);
  }
  return kept;
}
