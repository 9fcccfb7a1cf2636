// Judges a finished soak by what the chats show and what the commands left on the disk.
import { answeredBy, commandOn, KEPT_AS_UNSURE, NEW_SESSION, SET_ASIDE, serialOf } from './reading.ts';

const KILLS_TO_SET_ASIDE = 5;

/** What names a report that is made once: of an undo or a redo, a job's end, a watch's change, or an erased session. */
const REPORT = /Redone: “task-\d+”|Undone: “task-\d+”|Job \d+ \(|watch-\d+ · “tea” \w+|Session \w+ is deleted/;

const isUnknown = ({ text }) => text.includes('Outcome unknown');

export class Audit {
  breaches = [];
  messages = { answered: 0, setAside: 0 };
  commands = { ranOnce: 0, outcomeUnknown: 0, stoppedByNew: 0, taskEndedFirst: 0, denied: 0 };
  repeats = 0;

  constructor(
    private crowd,
    { inDoubt },
  ) {
    const everything = [];
    for (const owner of crowd.owners) {
      const shown = owner.since(0);
      everything.push(...shown);
      this.#checkAnswers(owner.said, shown, owner.kills);
      this.#checkOrder(shown.filter((message) => serialOf(message) && !(message.silent && inDoubt.has(message))));
      this.#checkRepeats(shown, inDoubt);
    }
    const mentions = grouped(everything, commandOn);
    for (const [file, command] of crowd.commands) this.#checkCommand(file, command, mentions.get(file) ?? []);
    for (const { text } of everything) if (/hit an error|could not be done/.test(text)) this.breaches.push(text);
  }

  #checkAnswers(said, shown, kills) {
    // The chat does not show when a turn began, only that it was after its session did.
    const killsOfSession = (message, notice) => {
      const began = said.findLast(({ id, text }) => id < message.id && text === '/new')?.id ?? 0;
      return kills.filter((at) => at >= began && at < notice.id).length;
    };
    for (const message of said) {
      const { id, chat, text } = message;
      const later = shown.filter((each) => each.id > id);
      const serials = new Set(later.filter((each) => answeredBy(each).includes(text)).map(serialOf));
      // A turn that is set aside speaks only for messages that no later turn has passed over.
      const next = later.find((each) => each.text.includes(SET_ASIDE) || answeredBy(each).some(isAfter(text)));
      const nextNew = said.find((each) => each.id > id && each.text === '/new')?.id ?? Number.POSITIVE_INFINITY;
      const isRenewed = text === '/new' && later.some((each) => each.id < nextNew && each.text.includes(NEW_SESSION));
      if (serials.size > 1) this.breaches.push(`${text} in chat ${chat} was answered ${serials.size} times`);
      else if (serials.size === 1 || isRenewed) this.messages.answered++;
      else if (text === '/new' || !next?.text.includes(SET_ASIDE))
        this.breaches.push(`${text} in chat ${chat} was never answered`);
      else if (killsOfSession(message, next) >= KILLS_TO_SET_ASIDE) this.messages.setAside++;
      else this.breaches.push(`${text} in chat ${chat} was set aside too soon`);
    }
  }

  #checkOrder(replies) {
    for (const [at, reply] of replies.entries()) {
      const before = replies[at - 1];
      if (before && serialOf(before) > serialOf(reply))
        this.breaches.push(`"${reply.text}" came after "${before.text}"`);
    }
  }

  #checkRepeats(shown, inDoubt) {
    for (const [what, copies] of grouped(shown, (message) => this.#identityOf(message))) {
      this.repeats += copies.length - 1;
      if (copies.slice(0, -1).some((copy) => !inDoubt.has(copy)))
        this.breaches.push(`${what} was sent again, though it was not in flight`);
    }
  }

  /** Nothing for a message whose words can rightly come twice. */
  #identityOf(message) {
    if (serialOf(message)) return `Reply ${serialOf(message)}`;
    // An undo that left something out is followed by a second one.
    if (!commandOn(message)) return message.text.includes(KEPT_AS_UNSURE) ? undefined : REPORT.exec(message.text)?.[0];
    return `The ${isUnknown(message) ? 'warning about' : 'card for'} ${commandOn(message)}`;
  }

  #checkCommand(file, { verdict, given, ranEarly }, mentions) {
    const trace = this.crowd.traceOf(file);
    const isApproved = given && verdict === 'Approve';
    const isOwed = mentions.some(({ text }) => text.startsWith('✅ Approved'));
    const endedFirst = trace === undefined && mentions.some(({ text }) => text.includes('the task ended first'));
    if (trace?.split('began').length > 2) this.breaches.push(`${file} ran twice`);
    else if (trace !== undefined && (ranEarly || !isApproved)) this.breaches.push(`${file} ran unapproved`);
    else if (mentions.some(isUnknown)) this.commands.outcomeUnknown++;
    else if (mentions.some(({ text }) => text.includes('Stopped before'))) this.commands.stoppedByNew++;
    else if (trace === 'began\nended\n') this.commands.ranOnce++;
    else if (endedFirst) this.commands.taskEndedFirst++;
    else if (trace !== undefined || isOwed)
      this.breaches.push(`${file} was approved, but neither finished nor was cut off`);
    else if (given && !isApproved) this.commands.denied++;
  }
}

const numberOf = (task) => Number(task.split('-')[1]);
const isAfter = (task) => (other) => numberOf(other) > numberOf(task);

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (key) groups.set(key, [...(groups.get(key) ?? []), item]);
  }
  return groups;
}
