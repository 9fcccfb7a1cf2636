// Makes a watch from a tool's input, and finds what its card must say.
import type { Core } from '../../../gateway/core.ts';
import { type Text, t } from '../../../i18n/text.ts';
import { judgeUrl, webAddress } from '../../../system/addresses.ts';
import { type Network, routeTo } from '../../../system/route.ts';
import type { CallContext, Effect, Fetch } from '../../../tools/contract.ts';
import type { PermissionBuilder } from '../permissions.ts';
import type { ScheduleInput } from '../tool-input.ts';
import { judgeAddress, judgeCommand, type PolicyDependencies, verdictOn } from './policy.ts';
import type { ContentTest, Watch, WatchedCommand, WatchedUrl } from './watch.ts';

const LOOKUP_TIMEOUT_MS = 5000;

interface Dependencies extends PolicyDependencies, Pick<Core, 'sessions' | 'settings'> {
  network: Network;
  permissions: PermissionBuilder;
}

export class WatchBuilder {
  constructor(private readonly deps: Dependencies) {}

  /** What the input leaves out stays as in `old`. Throws an error for the model. */
  build(input: ScheduleInput, context: CallContext, old?: Watch): Watch | undefined {
    const given = input.watch ?? (old && {});
    if (!given) return undefined;
    if (given.url && given.command) throw new Error('A watch takes url or command, not both.');
    const contains = given.contains ?? old?.contains;
    const appears = given.appears ?? (given.changes ? undefined : old?.appears);
    const changes = given.changes ?? (given.appears ? undefined : old?.changes);
    if (appears && changes) throw new Error('A watch takes appears or changes, not both. Make two watches.');
    const url = given.url || (!given.command && old && 'url' in old && old.url);
    const before = old && 'command' in old ? old : undefined;
    const target = url ? this.#url(url, context, old) : this.#command(given.command, input, context, before);
    return { ...target, ...(contains && { contains }), ...(appears && { appears }), ...(changes && { changes }) };
  }

  /** Throws if this session may not run such a command or open such an address. */
  judge(watch: Watch, context: CallContext): { effects: Effect[]; warnings: Text[] } {
    const { deps } = this;
    const tool = 'url' in watch ? 'web_fetch' : 'run_bash';
    if (!context.mayUse(tool)) throw new Error(`This session may not use ${tool}, so it cannot have this watched.`);
    const automate: Effect = { kind: 'automate', isWatch: true };
    if ('url' in watch) {
      const step = this.#step(new URL(watch.url));
      judgeAddress(deps, step);
      return { effects: [automate, step], warnings: [] };
    }
    const verdict = judgeCommand(deps, watch);
    const { en, zh } = verdict.kind === 'ask' ? verdict.reason : t('', '');
    return {
      effects: [automate],
      warnings: en ? [t(`About the watched command: ${en}.`, `关于监控的命令：${zh}。`)] : [],
    };
  }

  /**
   * Call after the approval, since even a lookup reveals a name. If the name turns out to be private, the card did not
   * show that, and the call needs another.
   */
  async unseenEffects(watch: Watch, signal: AbortSignal): Promise<Effect[]> {
    if (!('url' in watch) || watch.isPrivate) return [];
    const limited = AbortSignal.any([signal, AbortSignal.timeout(LOOKUP_TIMEOUT_MS)]);
    // A name that is not found may be just what the watch is for.
    const route = await routeTo(new URL(watch.url), this.deps.network, limited).catch(() => undefined);
    if (!route || route.reach === 'public') return [];
    const step: Fetch = { kind: 'fetch', url: watch.url, reach: route.reach, addresses: route.addresses };
    judgeAddress(this.deps, step);
    return [step];
  }

  #step(url: URL): Fetch {
    return { kind: 'fetch', url: url.href, ...judgeUrl(url, this.deps.network.machine()) };
  }

  #url(typed: string, { found }: CallContext, old: Watch | undefined): WatchedUrl {
    const { url, reach } = this.#step(webAddress(typed));
    const wasPrivate = old !== undefined && 'url' in old && old.url === url && old.isPrivate;
    return { url, isPrivate: reach !== 'public' || wasPrivate || found.some(({ kind }) => kind === 'fetch') };
  }

  #command(
    given: string | undefined,
    { folders, full_access }: ScheduleInput,
    context: CallContext,
    old: (WatchedCommand & ContentTest) | undefined,
  ): WatchedCommand {
    const { sessions, permissions } = this.deps;
    if (old && !given && !folders && full_access === undefined) {
      const { contains: _contains, appears: _appears, changes: _changes, ...same } = old;
      return same;
    }
    const command = given || old?.command;
    if (!command) throw new Error('Give the watch a url or a command.');
    if (command.includes('\0')) throw new Error('A command cannot hold a NUL character.');
    const session = sessions.byId(context.sessionId);
    const usual = old?.cwd ?? context.cwd;
    const asked = { commands: [command], full_access: full_access ?? old?.access === 'full' };
    // The session's own folder may not exist yet.
    const own = usual === (old ?? context).folder ? [] : [usual];
    const { workspace, agent, access, sites, ...built } = permissions.build(
      { ...asked, folders: [...(folders ?? []), ...own] },
      session,
      context.cwd,
    );
    const watched = {
      command,
      cwd: workspace ?? usual,
      folder: (old ?? context).folder,
      readOnly: [...built.folders, ...context.scope].filter(({ readOnly }) => readOnly),
      ...(agent !== undefined && { agent }),
    };
    const { reveals = [], placement } = verdictOn(this.deps, watched, access === 'sandbox');
    // As in a session, a read-only line such as `pgrep nginx` runs outside: it would see only the sandbox.
    const isOutside = access === 'sandbox' && !placement;
    return { ...watched, reveals, ...(access && !isOutside && { access, ...(sites && { sites }) }) };
  }
}
