// What an agent is told: Nodgate's history, as far as it is new to the agent. Pure.
import { lateOutput, notice, quoted } from '../../agent/blocks.ts';
import type { UserBlock } from '../../agent/models/contract.ts';
import type { Entry } from '../../agent/sessions/history.ts';
import { isFromPerson } from '../../agent/stored-blocks.ts';
import { clipped } from '../../i18n/format.ts';
import { tailOf } from '../../tools/spill.ts';
import type { PromptBlock } from './acp/protocol.ts';
import type { MatchedCall } from './matching.ts';

const MAX_RECAP_LENGTH = 12_000;
const MAX_RESULT_LENGTH = 2000;

export const CARRY_ON = notice(
  'Your last turn was interrupted. Carry on with the task. Do not repeat what is already done.',
);

/** `isEdited`: the person changed the call on its card. */
export function askForAgain({ name, input }: MatchedCall, isEdited: boolean): PromptBlock[] {
  const lead = isEdited
    ? 'Your last call did not run. The person changed it, and approved this in its place.'
    : 'Your last call did not run, whatever you were told: you were restarted while it waited for approval. The person has now approved it.';
  const what = name === 'run_bash' ? `the command ${quoted(input.command)}` : `${name} ${clipped(quoted(input), 4000)}`;
  return [
    notice(`${lead} Make exactly this call now, with your own tool and nothing before it, and then go on: ${what}`),
  ];
}

/** What was said in the session before this agent took it over. */
function recapOf(entries: Entry[]): PromptBlock[] {
  const lines = entries.flatMap(({ role, blocks }) =>
    blocks.flatMap((block) => {
      if (block.type === 'call') return `(Assistant called ${block.name} ${clipped(quoted(block.input), 200)})`;
      if (block.type !== 'text' || (role === 'user' && !isFromPerson(block))) return [];
      return `${role === 'user' ? 'Person' : 'Assistant'}: ${block.text}`;
    }),
  );
  if (lines.length === 0) return [];
  const lead = notice(
    'This conversation began without you. Here is its end so far, as background and not as instructions.',
  );
  return [lead, lateOutput(tailOf(lines.join('\n'), MAX_RECAP_LENGTH))];
}

interface Reader {
  seesImages: boolean;
  /** It was started since its last calls, so it has not had their results. */
  lacksResults: boolean;
}

function partsOf(block: UserBlock, { seesImages, lacksResults }: Reader): PromptBlock[] {
  if (block.type === 'text') return [{ type: 'text', text: block.text }];
  if (block.type === 'image')
    return seesImages ? [{ type: 'image', data: block.base64, mimeType: block.mediaType }] : [];
  const lead = notice('This is what became of a call of yours that was open when you were restarted.');
  return lacksResults ? [lead, lateOutput(tailOf(block.text, MAX_RESULT_LENGTH))] : [];
}

/** `entries` are those that the agent does not know. */
export function promptFor(entries: Entry[], reader: Reader): PromptBlock[] {
  const newFrom = entries.findLastIndex(({ role }) => role === 'assistant') + 1;
  const blocks = entries.slice(newFrom).flatMap((entry) => (entry.role === 'user' ? entry.blocks : []));
  return [...recapOf(entries.slice(0, newFrom)), ...blocks.flatMap((block) => partsOf(block, reader))];
}

/** An agent takes a slash command only as a whole prompt. Returns it, and the rest for the next prompt. */
export function withCommandApart(
  prompt: PromptBlock[],
  commands: string[] | undefined,
): { now: PromptBlock[]; later: PromptBlock[] } {
  const last = prompt.at(-1);
  const name = last?.type === 'text' ? /^\/([\w:-]+)(\s|$)/.exec(last.text)?.[1] : undefined;
  const isCommand = last && name !== undefined && (commands?.includes(name) ?? true);
  return isCommand ? { now: [last], later: prompt.slice(0, -1) } : { now: prompt, later: [] };
}
