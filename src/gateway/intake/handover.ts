// Hands a message and its files over to the chat's session, and tells the sender what did not come through.
import { quoted } from '../../agent/blocks.ts';
import type { Address, InboundMessage } from '../../channels/contract.ts';
import type { Reply } from '../../commands/contract.ts';
import { makePrivate } from '../../commands/sessions.ts';
import { code, plainText } from '../../i18n/markdown.ts';
import { t } from '../../i18n/text.ts';
import type { Person } from '../../outbox/chats.ts';
import type { Outbox } from '../../outbox/outbox.ts';
import type { Core } from '../core.ts';
import type { Amendments } from './amendments.ts';
import { staleness } from './arrivals.ts';
import { type Download, safeName, saveAll, transcriptIn } from './downloads.ts';
import { incomingMessageOf, isOnlyFailedVoice } from './incoming-message.ts';
import { markHeard } from './task-marks.ts';
import { echoOf } from './transcripts.ts';

const MAX_WAITING = 20;
const LINE_FULL = t(
  `${MAX_WAITING} of your messages are waiting already, so this one was not taken. Send it again once they are answered.`,
  `你已有 ${MAX_WAITING} 条消息在排队，这条没有收下。请等它们处理完再发。`,
);

export type HandoverDependencies = Pick<Core, 'agent' | 'chatSessions' | 'chats' | 'outbox' | 'channels'> & {
  amendments: Amendments;
};

function reportMissing(outbox: Outbox, address: Address, downloads: Download[]): void {
  for (const download of downloads.filter((each) => 'problem' in each)) {
    const [name, why] = [code(safeName(download.attachment.name)), plainText(download.problem)];
    outbox.send(address, { text: t(`⚠️ ${name} did not arrive. ${why.en}`, `⚠️ 没有收到 ${name}。${why.zh}`) });
  }
}

/** Saves the files that came with a command, and returns their paths. */
export function keepFiles(
  { chatSessions, outbox }: HandoverDependencies,
  address: Address,
  downloads: Download[],
): string[] {
  if (downloads.length === 0) return [];
  reportMissing(outbox, address, downloads);
  return saveAll(chatSessions.at(address).folder, downloads);
}

export function tellAgent(
  deps: HandoverDependencies,
  message: InboundMessage,
  person: Person,
  downloads: Download[],
): Reply {
  const { agent, chatSessions, outbox } = deps;
  if (!person.owner && agent.waitingFrom(person) >= MAX_WAITING) return { text: LINE_FULL };
  reportMissing(outbox, message.address, downloads);
  for (const transcript of downloads.map(transcriptIn))
    if (transcript) outbox.send(message.address, echoOf(transcript, person.owner));
  if (isOnlyFailedVoice(message, downloads)) {
    const session = chatSessions.at(message.address);
    const paths = saveAll(session.folder, downloads).map(quoted).join(', ');
    // A note is added to anyone's turn, so it must not hold anything from a guest.
    if (person.owner) agent.note(session.id, `A voice message was not understood. What came is kept at ${paths}.`);
    return undefined;
  }
  if (!message.text.trim() && !message.quote?.text && !downloads.some((each) => 'data' in each)) {
    return downloads.length > 0 ? undefined : { text: t('Here. What shall I do?', '在的，需要我做什么？') };
  }
  const session = chatSessions.at(message.address);
  // The console joins a session without /switch.
  if (message.direct && person.owner) makePrivate(deps, session.id);
  const incoming = incomingMessageOf(message, person, downloads, session.folder);
  const age = staleness(message, Date.now());
  const mailboxId = age ? agent.tellIfStillWanted(session.id, incoming, age) : agent.tell(session.id, incoming);
  // An edit replaces the last block, so that block must be the message's text and nothing more.
  const isOnlyText = !!message.text.trim() && !downloads.some(transcriptIn);
  deps.amendments.noteHandover(message, session.id, mailboxId, isOnlyText);
  // Last, since a new message can end the task before it, which removes the marks.
  if (!age) markHeard(deps, message);
  return undefined;
}
