// What a confined program may do, in terms that both bubblewrap and Seatbelt can enforce. Pure.
import { isWithin } from '../paths.ts';

/** Holds for a real path and all below it, until a deeper layer says otherwise. */
export type Layer =
  | { access: 'read' | 'write'; path: string }
  | { access: 'none'; path: string; isFolder: boolean }
  /** A symbolic link on the way to something that is readable. */
  | { access: 'link'; path: string; target: string }
  /** A file that is read from `source` instead. Where that is not possible, it is hidden. */
  | { access: 'copy'; path: string; source: string }
  /** An empty, writable folder that lasts as long as the program. Where that is not possible, it is closed. */
  | { access: 'private'; path: string };

export type Copy = Layer & { access: 'copy' };

export interface ProjectNetworkEntry {
  /** The words that start a program in the project's network namespace, where there is one. */
  enter: string[];
  proxyPort: number;
}

export type SandboxPolicy =
  /** Can reach only its layers. `sharedMemory` is a folder for what POSIX keeps in /dev/shm. */
  | { kind: 'script'; layers: Layer[]; network: boolean; cwd: string; sharedMemory: string }
  /**
   * Can reach only its layers, and of the network only what `network` leads to. `restrictions` apply in their order,
   * inside the layers. They are for places that another sandboxed program can change, and can open nothing new.
   */
  | { kind: 'project'; layers: Layer[]; restrictions: Layer[]; cwd: string; network: ProjectNetworkEntry }
  /** Can reach the whole machine, except as its layers restrict it. `nestsAsRoot`: it is root, and starts a sandbox of its own. */
  | { kind: 'command'; layers: Layer[]; nestsAsRoot?: boolean };

/** Outermost first, without those that change nothing. Of two layers on one path, the later holds. */
export function effectiveLayers({ kind, layers }: SandboxPolicy): Layer[] {
  const unique = [...new Map(layers.map((layer) => [layer.path, layer])).values()];
  const kept: Layer[] = [];
  for (const layer of unique.sort((a, b) => a.path.length - b.path.length)) {
    const around = kept.findLast(({ path }) => isWithin(layer.path, path))?.access;
    const given = around ?? (kind === 'command' ? 'write' : 'none');
    // A folder with a layer of its own cannot be renamed, so a writable one always counts.
    const matters =
      layer.access === 'link'
        ? given === 'none' || given === 'private'
        : layer.access === 'write' || layer.access !== given;
    if (matters) kept.push(layer);
  }
  return kept;
}
