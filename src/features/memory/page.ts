import type { MemoriesPage } from '../../console/feature-api.ts';
import type { Query } from '../../console/routes.ts';
import { tildePath } from '../../system/paths.ts';
import { projectName } from '../../system/project.ts';
import type { Memories } from './memories.ts';
import { KINDS } from './views.ts';

const PAGE_SIZE = 100;

export function memoriesPage(memories: Memories, { language, q, before }: Query): MemoriesPage {
  const scopes = memories.scopes();
  const found = q
    ? memories.searchAsTyped(scopes, q, PAGE_SIZE)
    : memories.list(scopes, PAGE_SIZE + 1, Number(before) || undefined);
  return {
    memories: found.slice(0, PAGE_SIZE).map(({ id, scope, kind, title, content, savedAt }) => ({
      ...{ id, content, savedAt },
      title: kind === 'project' ? projectName(scope) : title,
      kind: KINDS[kind][language],
      project: kind === 'project' ? tildePath(scope) : undefined,
      remove: `/memory delete ${id}`,
    })),
    earlier: found[PAGE_SIZE]?.id.toString(),
  };
}
