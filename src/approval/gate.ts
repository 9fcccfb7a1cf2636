import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { autoRunPaths } from '../config/auto-run-paths.ts';
import type { AgentConfig, Config, Mode } from '../config/schema.ts';
import type { Mask } from '../i18n/mask.ts';
import type { Text } from '../i18n/text.ts';
import { expandHome, isFolder, isWithin, realPath } from '../system/paths.ts';
import { repositoryOf } from '../system/project.ts';
import type { CallContext, Effect, Screening } from '../tools/contract.ts';
import type { Containment } from './containment.ts';
import { decide, type Grant, type PolicyInput, stricter, type Verdict } from './policy.ts';
import { ProjectFacts } from './project-facts.ts';
import { type AnalysedEffect, isProtected, type RiskContext, type ScopeFolder } from './risks.ts';
import { RuledPaths } from './ruled-paths.ts';
import { matchRule, type Rule, rulesFor, shellAnalysisOf } from './rules.ts';
import { nameable } from './secrets/scan.ts';
import { SecretFiles } from './secrets/secret-files.ts';
import { maskedByShape } from './secrets/values.ts';
import { analyseShell } from './shell/analyse.ts';
import type { ShellAnalysis } from './shell/analysis.ts';
import { findSpecialPaths, isHidden, type SpecialPaths } from './special-paths.ts';
import type { TrustedProjects } from './trust.ts';

/** What a session may do, at this moment. */
export interface Rights {
  sessionId: number;
  mode: Mode;
  cwd: string;
  /** The session's own folder. */
  folder: string;
  scope: ScopeFolder[];
  guest?: string;
  /** Command lines that an automation's card showed. */
  exactCommands?: string[];
  tools?: AgentConfig['tools'];
  planning?: boolean;
  /** The limits of a subtask's own agent and of each ancestor's. A call must also pass every one of them. */
  limits?: Limit[];
  sourceOf?: RiskContext['sourceOf'];
  containment?: Containment;
  /** A card may offer to trust a project, since trust would apply in this session. */
  mayTrust?: boolean;
}

export type Limit = Partial<Pick<Rights, 'mode' | 'tools'>>;

type Facts = Omit<PolicyInput, 'tool' | 'effects'>;

interface Dependencies {
  /** Reloads the config file if it has changed, so that a new rule applies to the very next call. */
  freshConfig(): Config;
  gatewayHome: string;
  userHome: string;
  /** The environment that a session's commands get. */
  env(sessionFolder: string): NodeJS.ProcessEnv;
  trust: TrustedProjects;
  /** True until a probe has failed. Await the probe before acting on a verdict that depends on it. */
  sandboxWorks(): boolean;
  sandboxIsBusy(): boolean;
}

function strictest(call: PolicyInput, { limits = [] }: Rights): Verdict {
  return limits.map((limit) => decide({ ...call, ...limit })).reduce(stricter, decide(call));
}

/** A script without a sandbox is an ordinary command, so the `deny` and `ask` rules of `run_bash` apply to it too. */
function withCommandRules(rules: Config['approval']): Config['approval'] {
  const widened = (list: string[]): string[] => [
    ...list,
    ...list.map((rule) => rule.replace(/^run_bash\b/, 'run_script')),
  ];
  return { ...rules, deny: widened(rules.deny), ask: widened(rules.ask) };
}

export class Gate {
  readonly secrets = new SecretFiles();
  /** Kept in memory on purpose: grants end with a restart. */
  readonly #grants = new Map<number, Grant[]>();

  readonly projects: ProjectFacts;
  readonly ruled: RuledPaths;

  constructor(private readonly deps: Dependencies) {
    const env = (): NodeJS.ProcessEnv => deps.env('/');
    const specialPaths = (): SpecialPaths => this.#specialPaths(env(), autoRunPaths(deps.freshConfig()));
    this.ruled = new RuledPaths(deps.freshConfig, (cwd) => this.#resolverAt(cwd));
    this.projects = new ProjectFacts({ ...deps, env, specialPaths, ruled: this.ruled });
  }

  judge(tool: string, effects: Effect[], rights: Rights): Verdict {
    const env = this.#envFor(rights);
    const analysed = effects.map(
      (effect): AnalysedEffect =>
        effect.kind === 'shell'
          ? {
              kind: 'shell',
              command: effect.command,
              unconfined: effect.unconfined,
              analysis: this.analyse(effect.command, { ...rights, cwd: effect.cwd }),
            }
          : effect,
    );
    const facts = this.#factsFor(rights, env);
    const line = shellAnalysisOf(analysed);
    const rules = tool === 'run_script' && line ? withCommandRules(facts.rules) : facts.rules;
    const call = { ...facts, tool, effects: analysed, rules };
    const verdict = { ...strictest(call, rights), line };
    const trust = verdict.kind === 'ask' && rights.mayTrust ? this.#trustOffer(call, rights) : undefined;
    return verdict.kind === 'ask' && trust ? { ...verdict, offer: { ...verdict.offer, trust } } : verdict;
  }

  analyse(command: string, where: Pick<Rights, 'cwd' | 'folder'>): ShellAnalysis {
    return analyseShell(command, { cwd: where.cwd, home: this.deps.userHome, env: this.#envFor(where) });
  }

  /** Call before judging, so that the secret files in scope are known. */
  refreshSecrets(rights: Rights, signal: AbortSignal): Promise<void> {
    return this.secrets.refresh(
      rights.scope.map(({ path }) => path),
      this.deps.env(rights.folder),
      signal,
    );
  }

  /** The mask for a call's result: it hides the values of secret files, except those that the call may read. */
  maskFor({ reveals = [], seesMachine }: Verdict): Mask {
    const mask = this.secrets.maskExcept(reveals);
    return seesMachine && reveals.length === 0 ? (text) => maskedByShape(mask(text)) : mask;
  }

  /** Checks whether a command line would show secret files that it does not name. Call it just before the line runs. */
  async screen(command: string, context: CallContext, signal: AbortSignal): Promise<Screening> {
    const env = this.#envFor(context);
    const line = this.analyse(command, context);
    if (line.indirectReads.length === 0) return { needs: [], skipped: [], prelude: '', note: '' };
    const { screenCommand } = await import('./secrets/command-screen.ts');
    return screenCommand(line, { secrets: this.secrets, env, context, signal });
  }

  /** The secret files in these folders, and the git folders that hold versions of any. A sandbox hides them. */
  async secretsIn(folders: string[], context: Pick<Rights, 'folder'>, signal: AbortSignal): Promise<string[]> {
    const { files, repositories } = await this.secrets.findAll(folders, signal);
    const { gitFoldersWithSecrets } = await import('./secrets/repository.ts');
    return [
      ...files.map(nameable),
      ...(await gitFoldersWithSecrets(repositories, { env: this.#envFor(context), signal })),
    ];
  }

  /** Returns a function that gives the reason if a tool is refused for every input. It gathers the facts once. */
  refusedTools(rights: Rights): (tool: string) => Text | undefined {
    let facts: Facts | undefined;
    return (tool) => {
      facts ??= this.#factsFor(rights, this.#envFor(rights));
      const verdict = strictest({ ...facts, tool, effects: [] }, rights);
      return verdict.kind === 'refuse' ? verdict.reason : undefined;
    };
  }

  grants(sessionId: number): readonly Grant[] {
    return this.#grants.get(sessionId) ?? [];
  }

  grant(sessionId: number, grant: Grant): void {
    this.#grants.set(sessionId, [...this.grants(sessionId), grant]);
  }

  revokeAll(sessionId: number): void {
    this.#grants.delete(sessionId);
  }

  /** Returns a function that tells whether listings and searches must skip a path. */
  hiddenPaths(tool: string, { cwd }: Pick<Rights, 'cwd'>): (path: string) => boolean {
    let specialPaths: SpecialPaths | undefined;
    let denied: Rule[] | undefined;
    return (path) => {
      specialPaths ??= this.#specialPaths();
      denied ??= rulesFor(tool, this.deps.freshConfig().approval.deny, this.#resolverAt(cwd));
      return isHidden(path, specialPaths) || denied.some((rule) => matchRule(rule, [{ kind: 'read', path }]) === 'yes');
    };
  }

  /** The paths that a sandbox must protect. */
  privatePaths(): { userHome: string; gateway: string[]; credentials: string[] } {
    const { gateway, credentials } = this.#specialPaths();
    const existing = credentials.map(({ path }) => path).filter((path) => existsSync(path));
    return { userHome: realPath(this.deps.userHome, '/'), gateway, credentials: existing };
  }

  isProtected(path: string): boolean {
    return isProtected(path, this.#specialPaths());
  }

  /** The repository that holds all of `paths`, or else the one folder that does, unless that would be the whole disk or the user's home. */
  commonFolder(paths: string[]): string | undefined {
    const folders = paths.map((path) => (isFolder(path) ? path : dirname(path)));
    const home = realPath(this.deps.userHome, '/');
    return [...folders.flatMap((folder) => repositoryOf(folder) ?? []), ...folders].find(
      (around) => !isWithin(home, around) && folders.every((folder) => isWithin(folder, around)),
    );
  }

  /** Trust is offered in a repository, where it alone would have let the call through. */
  #trustOffer(call: PolicyInput, rights: Rights): (Grant & { kind: 'trust' }) | undefined {
    const opened = call.effects.find((effect) => effect.kind === 'widen' && effect.opensProject);
    if (!opened && !call.effects.some(({ kind }) => kind === 'shell' || kind === 'write')) return undefined;
    const project = repositoryOf(opened?.kind === 'widen' ? opened.path : rights.cwd);
    if (!project || !this.projects.canBeOffered(project)) return undefined;
    if (opened) return { kind: 'trust', project, opens: true };
    const containment = this.projects.containment({ project, trusted: true });
    const scope = [...call.scope, { path: project, readOnly: false }];
    return strictest({ ...call, containment, scope }, rights).kind === 'allow' ? { kind: 'trust', project } : undefined;
  }

  #envFor({ folder }: Pick<Rights, 'folder'>): NodeJS.ProcessEnv {
    return { ...this.deps.env(folder), NODGATE_HOME: this.deps.gatewayHome };
  }

  #factsFor(rights: Rights, env: NodeJS.ProcessEnv): Facts {
    const config = this.deps.freshConfig();
    return {
      ...rights,
      rules: config.approval,
      specialPaths: this.#specialPaths(env, autoRunPaths(config)),
      grants: this.grants(rights.sessionId),
      resolve: this.#resolverAt(rights.cwd),
      exists: existsSync,
      containment: rights.containment && this.projects.containment(rights.containment),
      hooksOf: (line) => this.projects.hooksOf(line, rights.cwd),
      isSecret: (path) => this.secrets.has(path),
    };
  }

  /** A rule's argument may not be a valid path. It then resolves to a value that matches no path. */
  #resolverAt(cwd: string): (path: string) => string {
    return (path) => {
      try {
        return realPath(expandHome(path, this.deps.userHome), cwd);
      } catch {
        return '\0';
      }
    };
  }

  #specialPaths(env: NodeJS.ProcessEnv = {}, configured: string[] = []): SpecialPaths {
    const { gatewayHome, userHome } = this.deps;
    return findSpecialPaths({
      gatewayHome,
      userHome,
      env,
      configured: configured.map((path) => expandHome(path, userHome)),
    });
  }
}
