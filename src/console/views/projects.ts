import { projectCode } from '../../agent/sessions/projects.ts';
import { isFolder, tildePath } from '../../system/paths.ts';
import { projectName, projectOf } from '../../system/project.ts';
import type { ProjectsPage, ProjectView } from '../api.ts';
import type { ConsoleParts } from '../parts.ts';

export function projectView({ trust }: Pick<ConsoleParts, 'trust'>, path: string): ProjectView {
  return { name: projectName(path), path: tildePath(path), isTrusted: trust.has(projectOf(path)) };
}

/** By name and not by last use, so that choosing one moves no row. */
export function projectsPage(deps: Pick<ConsoleParts, 'projects' | 'trust'>): ProjectsPage {
  const known = deps.projects.known().sort((a, b) => a.name.localeCompare(b.name) || a.path.localeCompare(b.path));
  return {
    projects: known.map(({ name, path }) => ({
      ...projectView(deps, path),
      name,
      open: `/project ${projectCode(path)}`,
      isMissing: !isFolder(path),
    })),
  };
}
