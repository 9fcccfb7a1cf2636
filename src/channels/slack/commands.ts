// Slack's apps keep a message that starts with a slash, so commands are typed with `!`, or after the app's own slash
// command. Pure.
import type { ChannelHost, TextPart } from '../contract.ts';

export type IsCommand = ChannelHost['isCommand'];

const MAX_HINTS = 3;
const MENTIONED = /(?<![\w/.~:<*-])\/[a-z]{2,20}(?![\w/-]|\.\w)/g;

/** `!stop` as `/stop`. So is one word alone, which may be a typo. `!important: …` stays as it is. */
export function fromMessage(text: string, isCommand: IsCommand): string {
  const command = text.replace(/^[!！]/, '/');
  return isCommand(command) || /^\/[a-z]+$/i.test(command) ? command : text;
}

/** What follows `/nodgate`: a command, or else words for the agent. */
export function fromSlashCommand(text: string, isCommand: IsCommand): string {
  const command = `/${text.replace(/^[!！/／]/, '') || 'help'}`;
  return isCommand(command) ? command : text;
}

/**
 * How to type the commands that a message offers. It goes below the message, whose own words never change: `/export`
 * may just as well be a path.
 */
export function typingHint({ markdown, buttons = [] }: TextPart, isCommand: IsCommand): string | undefined {
  const typed = (command: string): string => command.replace('/', '!');
  // Only a card has a styled button. The buttons below an answer are not worth a line.
  const onButtons = buttons.flat().some(({ style }) => style) ? buttons.flat().map(({ command }) => command) : [];
  const mentioned = [...new Set(markdown.match(MENTIONED))];
  const hints = [
    ...onButtons.filter(isCommand).map(typed).slice(0, MAX_HINTS),
    ...mentioned
      .filter(isCommand)
      .map((command) => `${command} → ${typed(command)}`)
      .slice(0, MAX_HINTS),
  ];
  return hints.length > 0 ? `⌨️ ${hints.join(' · ')}` : undefined;
}
