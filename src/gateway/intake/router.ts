// Who sent it, and what is it: a command, the answer to a card, or a message for the agent?
import { soundsLikeAnswer } from '../../approval/answers.ts';
import { reminderOf } from '../../approval/card-view.ts';
import { type InboundEvent, ownWords } from '../../channels/contract.ts';
import { answerByMessage } from '../../commands/answer.ts';
import { type Command, filesNotUsed, type Invocation, type Reply } from '../../commands/contract.ts';
import { noSuchCommand } from '../../commands/help.ts';
import { asksForMore, parseCommand } from '../../commands/parse.ts';
import { clipped, duration } from '../../i18n/format.ts';
import { code, plainText } from '../../i18n/markdown.ts';
import { Problem, textOf } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import type { Person } from '../../outbox/chats.ts';
import type { Delivery } from '../../outbox/delivery.ts';
import type { Core } from '../core.ts';
import { ActiveDownloads } from './active-downloads.ts';
import type { Admission } from './admission.ts';
import { type Arrived, type ArrivedEvent, staleness } from './arrivals.ts';
import { type Download, downloadAll, withTranscripts } from './downloads.ts';
import { type HandoverDependencies, keepFiles, tellAgent } from './handover.ts';
import { failureReply, type Replies } from './replies.ts';

const OWNERS_ONLY = t('Only an owner can do that.', '只有所有者可以这样操作。');
const NOT_AN_ANSWER = 'That message did not answer the waiting card. The person has been told how to.';

interface Dependencies
  extends Pick<Core, 'db' | 'cards' | 'people' | 'services' | 'mask' | 'freshConfig' | 'channels'>,
    HandoverDependencies {
  admission: Admission;
  replies: Replies;
  commands: Command[];
  delivery: Pick<Delivery, 'release'>;
}

function commandIn(event: ArrivedEvent): { name: string; args: string } | undefined {
  if (event.kind === 'message' && event.edited) return undefined;
  return parseCommand(event.kind === 'press' ? event.command : event.text);
}

function stillWanted({ name, args }: { name: string; args: string }, ageMs: number): Reply {
  const command = `/${name} ${args}`.trim();
  const [age, shown] = [duration(ageMs), code(clipped(command, 200))];
  return {
    text: t(
      `${shown} was sent ${age.en} ago, while Nodgate was offline, so it was not run.`,
      `${shown} 发于 ${age.zh}前，当时 Nodgate 不在线，因此没有执行。`,
    ),
    buttons: [[{ label: t('Run it now', '现在执行'), command }]],
  };
}

function usesFiles({ takesFiles, passesFiles, guests }: Command, { owner }: Person): boolean {
  return !!(takesFiles || passesFiles) && (owner || !!guests);
}

export class Router {
  readonly #downloads = new ActiveDownloads();

  constructor(private readonly deps: Dependencies) {}

  /** Presses, stops and answers never wait behind an album or a download. */
  isUrgent(event: InboundEvent): boolean {
    if (event.kind === 'press') return true;
    if (event.partial || event.attachments.length > 0) return false;
    return (
      !!this.#command(event)?.urgent ||
      (soundsLikeAnswer(event.text) && this.deps.cards.openAt(event.address).length > 0)
    );
  }

  isStop(event: InboundEvent): boolean {
    return commandIn(event)?.name === 'stop';
  }

  /** Begins to fetch the files that routing will need, if there are any. Nothing is fetched for a stranger. */
  download(event: InboundEvent, closed: AbortSignal): Promise<Download[]> | undefined {
    const { freshConfig, people, channels, services, mask } = this.deps;
    freshConfig();
    if (event.kind === 'press' || !event.addressed) return undefined;
    const attachments = [...(event.quote?.attachments ?? []), ...event.attachments];
    const [person, command] = attachments.length > 0 ? [people.identify(event), this.#command(event)] : [];
    if (!person || (command && !usesFiles(command, person))) return undefined;
    return this.#downloads.run(event, closed, async (signal) => {
      const files = await downloadAll(channels.get(event.address.channel), attachments, signal);
      const { transcribe } = services;
      return command?.takesFiles || !transcribe
        ? files
        : withTranscripts(files, (data) => transcribe(data, mask, signal));
    });
  }

  /** Runs in the transaction that takes the event from the inbox. */
  route(event: InboundEvent, downloads: Download[], cancelledEarlier: boolean): void {
    const { people, admission, chats, replies, delivery } = this.deps;
    if (cancelledEarlier) this.#downloads.stop(event);
    if (event.kind === 'message' && !event.addressed) return;
    const person = people.identify(event);
    const typed = commandIn(event);
    if (event.kind === 'message' && typed?.name === 'pair' && !person?.owner && admission.pair(event, typed.args))
      return;
    if (!person) {
      if (event.kind === 'message') admission.turnAway(event);
      else replies.acknowledge(event, { toast: OWNERS_ONLY });
      return;
    }
    chats.seen(event, person);
    const wasHeld = delivery.release(event.address);
    if (wasHeld && event.kind === 'message' && downloads.length === 0 && asksForMore(event.text)) return;
    replies.send(event, this.#act(event, person, downloads, cancelledEarlier));
  }

  apologise(event: InboundEvent, error: unknown): void {
    if (this.deps.people.identify(event)) this.deps.replies.send(event, failureReply(error));
  }

  #command(event: InboundEvent): Command | undefined {
    const { commands, services, chatSessions } = this.deps;
    const name = commandIn(event)?.name;
    const session = name === undefined ? undefined : chatSessions.currentAt(event.address);
    const own = name !== undefined && session ? services.sessionCommand?.(session, name) : undefined;
    return own ?? commands.find((command) => command.name === name);
  }

  #act(event: InboundEvent, person: Person, downloads: Download[], cancelledEarlier: boolean): Reply {
    const { chatSessions, services } = this.deps;
    const typed = commandIn(event);
    const isPassedOn = typed && person.owner && services.passesOn?.(chatSessions.at(event.address), typed.name);
    const command = this.#command(event);
    const age = event.kind === 'message' ? staleness(event, Date.now()) : undefined;
    const hasFiles = event.kind === 'message' && event.attachments.length > 0;
    if (command && hasFiles && person.owner && !usesFiles(command, person))
      this.deps.outbox.send(event.address, { text: filesNotUsed(command), incidental: true });
    if (typed && command && age && person.owner && !command.urgent && !command.guests) return stillWanted(typed, age);
    if (typed && command) {
      const reply = this.#run(command, event, {
        args: typed.args,
        person,
        cancelledEarlier,
        files: command.takesFiles ? keepFiles(this.deps, event.address, downloads) : [],
      });
      const passesFiles = hasFiles && command.passesFiles && reply && 'text' in reply && !reply.refusal;
      if (reply && 'text' in reply && ('andSay' in reply || passesFiles) && event.kind === 'message') {
        this.deps.outbox.send(event.address, reply);
        return tellAgent(this.deps, { ...event, text: 'andSay' in reply ? reply.andSay : '' }, person, downloads);
      }
      // With no argument a command only shows something, unless it offers a choice.
      if (reply && 'text' in reply && !typed.args && !reply.buttons) return { ...reply, incidental: true };
      return reply;
    }
    if (typed?.name === 'pair') {
      return {
        text: person.owner
          ? t('You are an owner already.', '你已经是所有者了。')
          : t('That code is wrong or has expired.', '配对码不正确或已过期。'),
      };
    }
    // "/tmp is full" is a message, but "/modle" alone is a typo.
    if (event.kind === 'press' || (typed && !typed.args && downloads.length === 0 && !isPassedOn))
      return { toast: noSuchCommand(typed?.name ?? '', this.deps.commands, person) };
    return this.#answerOrTell(event, person, downloads);
  }

  #answerOrTell(message: Arrived, person: Person, downloads: Download[]): Reply {
    const { agent, cards, chatSessions } = this.deps;
    const mayAnswer = message.attachments.length === 0 && !message.edited && ownWords(message.text) === message.text;
    if (!mayAnswer) return tellAgent(this.deps, message, person, downloads);
    const said = { chat: message.address, by: person, moment: message.moment, quote: message.quote?.text };
    const { id: sessionId } = chatSessions.at(message.address);
    const taken = answerByMessage(cards, said, message.text, sessionId);
    if ('reply' in taken) return taken.reply;
    const reply = tellAgent(this.deps, message, person, downloads);
    // A new message voids some cards, such as an offer.
    const waiting = taken.unanswered.filter(({ id }) => cards.byId(id).state === 'open');
    if (waiting.some((card) => card.sessionId === sessionId)) agent.note(sessionId, NOT_AN_ANSWER);
    return waiting.length > 0 ? reminderOf(waiting) : reply;
  }

  #run(
    command: Command,
    event: InboundEvent,
    given: Pick<Invocation, 'args' | 'person' | 'cancelledEarlier' | 'files'>,
  ): Reply {
    const { db, chatSessions } = this.deps;
    if (!given.person.owner && !command.guests) return { toast: OWNERS_ONLY };
    const { address: chat, direct } = event;
    if (command.privateOnly && !direct)
      return { toast: t(`Use /${command.name} in a private chat with me.`, `请在私聊中使用 /${command.name}。`) };
    const how = event.kind === 'press' ? { pressedOn: event.messageId } : { moment: event.moment };
    try {
      return db.transaction(() => command.run({ ...given, chat, direct, session: chatSessions.at(chat), ...how }));
    } catch (error) {
      if (error instanceof Problem) return { text: plainText(textOf(error)), incidental: true, refusal: true };
      throw error;
    }
  }
}
