// What the policy, the sandbox and checkpoints need to know about a project. It is looked up anew each time.

import type { Config } from '../config/schema.ts';
import { type Text, t } from '../i18n/text.ts';
import { isWithin, realPath } from '../system/paths.ts';
import { holdsHome, repositoryOf, sessionsFolder } from '../system/project.ts';
import { systemTest } from '../system/sandbox/toolchains.ts';
import { MAX_WHOLE_BYTES } from '../tools/files/disk.ts';
import { type AutoRunFiles, autoRunFilesOf } from './auto-run.ts';
import type { Containment, ContainmentFacts } from './containment.ts';
import { gitLayoutOf, hooksRunBy } from './git-layout.ts';
import { isProtected } from './risks.ts';
import type { RuledPaths } from './ruled-paths.ts';
import { isSecretFile } from './secrets/detect.ts';
import type { ShellAnalysis } from './shell/analysis.ts';
import { entryOf } from './shell/disk.ts';
import { gitSubcommandsIn } from './shell/host-needs.ts';
import { isWithinAnyCase, type SpecialPaths } from './special-paths.ts';
import type { TrustedProjects } from './trust.ts';

interface Dependencies {
  userHome: string;
  freshConfig(): Config;
  trust: TrustedProjects;
  ruled: RuledPaths;
  sandboxWorks(): boolean;
  sandboxIsBusy(): boolean;
  env(): NodeJS.ProcessEnv;
  specialPaths(): SpecialPaths;
}

export class ProjectFacts {
  constructor(private readonly deps: Dependencies) {}

  /** What a sandboxed command may neither change nor create: files that run by themselves, and those that rules protect. */
  guardedFiles(project: string): AutoRunFiles {
    return this.#autoRunFiles(project, this.deps.ruled.unwritable(project));
  }

  /** Why a folder can never be trusted, as a clause. */
  whyUntrustable(folder: string): Text | undefined {
    const specialPaths = this.deps.specialPaths();
    if (holdsHome(folder)) return t('it is your home folder, or holds it', '它是你的主目录，或包含主目录');
    if (isProtected(folder, specialPaths)) return t('it is protected', '它受保护');
    if (this.sessionsFolders().some((sessions) => isWithin(sessions, folder)))
      return t("it holds other sessions' folders", '它包含其他会话的文件夹');
    const runsLater = specialPaths.runsLater().some(({ path }) => isWithinAnyCase(folder, path));
    return runsLater ? t('its files can run by themselves later', '其中的文件以后可能自动运行') : undefined;
  }

  /** The real paths under which sessions have their folders. Earlier sessions may still be in the default one. */
  sessionsFolders(): string[] {
    return [sessionsFolder(), sessionsFolder(this.deps.freshConfig())].map((path) => realPath(path, '/'));
  }

  canBeOffered(project: string): boolean {
    return this.deps.sandboxWorks() && !this.deps.trust.has(project) && !this.whyUntrustable(project);
  }

  containment(containment: Containment): ContainmentFacts {
    const { trust, sandboxWorks, sandboxIsBusy, userHome, env } = this.deps;
    let autoRun: AutoRunFiles | undefined;
    return {
      ...containment,
      sandboxWorks: sandboxWorks(),
      sandboxIsBusy: sandboxIsBusy(),
      shownSecrets: containment.trusted ? trust.grants(containment.project, 'secret') : [],
      canBeShown: (path) => !isProtected(path, this.deps.specialPaths()) && isSecretFile(path),
      isInOtherRepository: (path) => repositoryOf(path) !== repositoryOf(containment.project),
      isSystem: systemTest(env(), realPath(userHome, '/')),
      runsByItself: (path) => {
        autoRun ??= this.#autoRunFiles(containment.project);
        return autoRun.around(path) !== undefined;
      },
      isTooBigToHold: (path) => (entryOf(path)?.size ?? 0) > MAX_WHOLE_BYTES,
    };
  }

  /** The git hooks that a line will run, in whichever repositories it works. */
  hooksOf(line: ShellAnalysis, cwd: string): string[] {
    const subcommands = gitSubcommandsIn(line);
    const paths = subcommands.length > 0 ? [cwd, ...line.reads.map(({ path }) => path)] : [];
    const repositories = new Set(paths.flatMap((path) => repositoryOf(path) ?? []));
    const hooks = [...repositories].flatMap((each) => hooksRunBy(subcommands, gitLayoutOf(each, this.deps.userHome)));
    return [...new Set(hooks)];
  }

  #autoRunFiles(project: string, more: string[] = []): AutoRunFiles {
    const runsLater = this.deps.specialPaths().runsLater();
    return autoRunFilesOf(project, this.deps.userHome, [...runsLater.map(({ path }) => path), ...more]);
  }
}
