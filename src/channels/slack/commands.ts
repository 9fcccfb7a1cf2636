// Slack's apps keep a message that starts with a slash, so commands are typed with `!`, or after the app's own slash
// command. Pure.
import { type ChannelHost, isCard, type TextPart } from '../contract.ts';

export type IsCommand = ChannelHost['isCommand'];

const MAX_HINTS = 3;
const MENTIONED = /(?<![\w/.~:<*-])\/[a-z]{2,20}(?![\w/-]|\.\w)/g;

const ESCAPE_OR_CODE = /\\.|(`+).+?\1/;
const CODE_OR_MENTIONED = new RegExp(`${ESCAPE_OR_CODE.source}|${MENTIONED.source}`, 'gs');

const typed = (command: string): string => command.replace('/', '!');

/**
 * `/stop` as `!stop`, in a text that the gateway wrote. Code can hold a path, such as `/project`, so it changes only if
 * it is a command with arguments.
 */
export function respelled(markdown: string, isCommand: IsCommand): string {
  return markdown.replace(CODE_OR_MENTIONED, (found) =>
    isCommand(found.replace(/^`(?=\/[a-z]+ )/, '')) ? typed(found) : found,
  );
}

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
 * How to type the commands that a message still names with a slash, or has on its buttons. It goes below the message,
 * since in a card or in the model's words `/export` may just as well be a path.
 */
export function typingHint({ markdown, buttons = [] }: TextPart, isCommand: IsCommand): string | undefined {
  // The buttons below an answer are not worth a line.
  const onButtons = isCard(buttons) ? buttons.flat().map(({ command }) => command) : [];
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
