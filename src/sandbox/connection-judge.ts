// Judges the connections of one sandboxed command: refused by a rule, allowed for the project, or asked on a card.

import { setMaxListeners } from 'node:events';
import type { Socket } from 'node:net';
import type { CardContent } from '../approval/card.ts';
import type { LiveCards } from '../approval/live-cards.ts';
import { addressRulesMatching } from '../approval/rules.ts';
import type { TrustedProjects } from '../approval/trust.ts';
import type { Config } from '../config/schema.ts';
import { clipped } from '../i18n/format.ts';
import { code } from '../i18n/markdown.ts';
import { t, verbatim } from '../i18n/text.ts';
import { type Destination, hostOf, judgeUrl } from '../system/addresses.ts';
import { proxyFor } from '../system/http.ts';
import { dial, Refusal } from '../system/judging-proxy.ts';
import { projectName } from '../system/project.ts';
import { type Network, realNetwork, routeTo } from '../system/route.ts';
import type { CallContext, SandboxOrder } from '../tools/contract.ts';
import { type Site, siteOf } from './site.ts';

const MAX_CARDS = 20;
const MAX_HOST_LENGTH = 253;
const LOOKUP_TIMEOUT_MS = 15_000;

export interface JudgeDependencies {
  freshConfig(): Config;
  ports: Set<number>;
  trust: TrustedProjects;
  liveCards: LiveCards;
}

export type Asker = Pick<CallContext, 'sessionId' | 'callId' | 'address' | 'mask'>;

export interface JudgedCommand {
  /** Masked. */
  line: string;
  order: SandboxOrder;
  /** Without it nobody is asked, and a host that would need a card is refused. */
  context?: Asker;
  /** Called when it first reaches anything outside. */
  onFirstConnection(): void;
}

const REASONS = {
  internet: t(
    'the site is new to this project, and a connection can carry its files out',
    '此项目还没有访问过这个网站，而连接可以把项目里的文件带出去',
  ),
  network: t('it is on a private network', '它位于内网'),
  machine: t('it is a program on this computer, outside the sandbox', '它是本机上、沙箱之外的程序'),
};

export class ConnectionJudge {
  readonly #network: Network;
  readonly #answers = new Map<string, Promise<boolean>>();
  /** For the model, by site. */
  readonly #notes = new Map<string, string>();
  readonly #ended = new AbortController();
  #hasExited = false;
  #hasConnected = false;
  #waiting = 0;
  #waitingSince = 0;
  #waitedMs = 0;

  constructor(
    private readonly deps: JudgeDependencies,
    private readonly command: JudgedCommand,
  ) {
    this.#network = realNetwork(deps.ports, (url) => proxyFor(url.href, deps.freshConfig().fetch.proxy));
    setMaxListeners(MAX_CARDS, this.#ended.signal);
  }

  /** A name is looked up only once it is allowed, since a lookup can carry data too. */
  async connect(url: URL, signal: AbortSignal): Promise<Socket> {
    if (hostOf(url).length > MAX_HOST_LENGTH) throw new Refusal('That is no host name.');
    await this.#clear(url, judgeUrl(url, this.#network.machine()));
    const route = await routeTo(url, this.#network, AbortSignal.timeout(LOOKUP_TIMEOUT_MS));
    await this.#clear(url, route);
    if (!this.#hasConnected) this.command.onFirstConnection();
    this.#hasConnected = true;
    return dial(url, route, signal);
  }

  /** How long a card has been open so far. */
  waitedMs(): number {
    return this.#waitedMs + (this.#waiting > 0 ? performance.now() - this.#waitingSince : 0);
  }

  /**
   * Call when the command has ended. Its open cards are cancelled, at once or when `waitUntil` aborts: a program that
   * gave up waiting would only ask again in its next run. Returns notes for the model.
   */
  async end(waitUntil?: AbortSignal): Promise<string[]> {
    this.#hasExited = true;
    const cancel = (): void => this.#ended.abort();
    if (waitUntil && !waitUntil.aborted) waitUntil.addEventListener('abort', cancel);
    else cancel();
    await Promise.allSettled(this.#answers.values());
    waitUntil?.removeEventListener('abort', cancel);
    return [...this.#notes.values()];
  }

  async #clear(url: URL, destination: Destination): Promise<void> {
    const site = siteOf(url, destination);
    const request = { kind: 'fetch', url: url.href, ...destination } as const;
    const ruleIn = (list: 'deny' | 'ask'): string | undefined =>
      addressRulesMatching('web_fetch', this.deps.freshConfig().approval[list], request)[0];
    const denied = ruleIn('deny');
    if (destination.reach === 'gateway') throw this.#refuse(site, "it is one of the gateway's own ports");
    if (denied) throw this.#refuse(site, `the rule ${denied} denies it`);
    const rule = ruleIn('ask');
    if (!rule && this.#isGranted(site)) return;
    if (!this.#answers.has(site.name)) {
      const { context } = this.command;
      if (!context) throw this.#refuse(site, 'it was not approved');
      if (this.#hasExited) throw new Refusal();
      if (this.#answers.size >= MAX_CARDS)
        throw this.#refuse(site, `one command may ask about only ${MAX_CARDS} hosts`);
      this.#answers.set(site.name, this.#ask(site, rule, context));
    }
    if (!(await this.#answers.get(site.name))) throw new Refusal(this.#notes.get(site.name));
  }

  #isGranted({ name }: Site): boolean {
    const { project, trusted, sites = [] } = this.command.order;
    return (trusted ? this.deps.trust.grants(project, 'site') : sites).includes(name);
  }

  #refuse({ name }: Site, why: string): Refusal {
    const note = `The sandbox blocked a connection to ${name}: ${why}.`;
    if (this.#notes.size < 2 * MAX_CARDS) this.#notes.set(name, note);
    return new Refusal(note);
  }

  async #ask(site: Site, rule: string | undefined, context: Asker): Promise<boolean> {
    if (this.#waiting++ === 0) this.#waitingSince = performance.now();
    const isNeeded = (): boolean => !!rule || !this.#isGranted(site);
    const { kind } = await this.deps.liveCards
      .ask(this.#cardFor(site, rule, context), context, this.#ended.signal, isNeeded)
      .finally(() => {
        if (--this.#waiting === 0) this.#waitedMs += performance.now() - this.#waitingSince;
      });
    const answer = kind === 'void' && !isNeeded() ? 'always' : kind;
    // The project's grant answers from now on, so that removing it applies to this command too.
    if (answer === 'always') this.#answers.delete(site.name);
    const isAllowed = answer === 'approve' || answer === 'always';
    if (answer === 'deny') this.#refuse(site, 'the person denied it. Do not try to reach it another way');
    else if (!isAllowed) this.#refuse(site, 'its card was not answered');
    else if (this.#hasExited) {
      const next = answer === 'always' ? 'Run it again' : 'If you run it again, it asks again';
      this.#notes.set(site.name, `The person allowed ${site.name}, but only after the command had given up. ${next}.`);
    }
    return isAllowed;
  }

  #cardFor({ name, where }: Site, rule: string | undefined, context: Asker): CardContent {
    const { line, order } = this.command;
    const { project } = order;
    const shown = context.mask(name);
    const lasts = !rule && shown === name && order.trusted;
    return {
      title: t('Let a command connect', '允许命令联网'),
      subject: shown,
      project: projectName(project),
      lines: [
        t(`To ${code(shown)}, for:`, `连接到 ${code(shown)}，来自命令：`),
        verbatim(code(clipped(line.replace(/\s+/g, ' '), 200))),
      ],
      reason: rule ? t(`the rule ${code(rule)} asks for it`, `规则 ${code(rule)} 要求先询问`) : REASONS[where],
      form: { kind: 'approval', always: lasts ? { kind: 'site', host: name, project } : undefined },
    };
  }
}
