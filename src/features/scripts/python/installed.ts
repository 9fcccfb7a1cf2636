// Which packages a script can import. Only their metadata is read, and none of their code runs.
import { z } from 'zod';
import { parseJson } from '../../../system/json.ts';
import { outputOf } from '../../../system/programs.ts';
import type { Machine } from '../machine.ts';
import { gatewayPython, machinePython } from './interpreter.ts';

/** With -S, which keeps a package's start-up code from running, the folders of packages have to be named. */
const LIST_SCRIPT = `
import importlib.metadata as m, json, site, sys
own = "%s/lib/python%d.%d/site-packages" % (sys.argv[1], *sys.version_info[:2])
path = [own, *site.getsitepackages([sys.base_prefix])] if sys.flags.no_site else sys.path
print(json.dumps([sys.version.split()[0], [[str(each.metadata["Name"]), str(each.version)] for each in m.distributions(path=path)]]))`;
const listed = z.tuple([z.string(), z.array(z.tuple([z.string(), z.string()]))]);

export interface Installed {
  python: string;
  /** By the name as an index spells it. */
  versions: Map<string, string>;
}

/** The name in a requirement such as `Python_Docx>=1.1`. */
export function packageName(requirement: string): string {
  return requirement
    .replace(/[^\w.-].*/, '')
    .replace(/[-_.]+/g, '-')
    .toLowerCase();
}

/** Nothing if Python cannot tell. */
export async function installedPackages({ pythonFolder, userHome, env }: Machine): Promise<Installed | undefined> {
  const own = gatewayPython(pythonFolder, userHome);
  const start = own ? [own.program, '-S'] : [(await machinePython(env, userHome)).program];
  const text = await outputOf([...start, '-I', '-c', LIST_SCRIPT, pythonFolder], env);
  const [python, packages] = listed.safeParse(parseJson(text?.trim().split('\n').at(-1) ?? '')).data ?? [];
  if (!python || !packages) return undefined;
  // Of two with one name, a script gets the first.
  return { python, versions: new Map(packages.toReversed().map(([name, version]) => [packageName(name), version])) };
}

/** True only for a bare name or `name>=1.2`. Anything else is left to the installer. */
export function isSatisfied(requirement: string, { versions }: Installed): boolean {
  const version = versions.get(packageName(requirement));
  const form = /^[\w.-]+(?:>=([\d.]+))?$/.exec(requirement);
  return Boolean(version && form && version.localeCompare(form[1] ?? '', 'en', { numeric: true }) >= 0);
}

export function withVersions(names: string[], installed: Installed | undefined): string {
  return names.map((name) => `${name} ${installed?.versions.get(name) ?? ''}`.trim()).join(', ');
}
