// Nodgate's tools as an engine gets them, over MCP. Each call joins the engine's turn, and passes the gate like any other.
import { specOf } from '../../agent/calls/toolbox.ts';
import type { Core } from '../../gateway/core.ts';
import type { ToolHost } from '../../gateway/feature.ts';
import type { Conversation } from './conversation.ts';
import type { Definition } from './definitions.ts';
import { choicesNamed } from './options.ts';
import { SETTINGS_TOOL } from './settings-tool.ts';

/** An engine has tools of its own for files, commands and the web. The rest can be found. */
const LISTED = ['send_file', 'ask_user', 'manage_schedule', SETTINGS_TOOL, 'find_tools', 'call_tool'];

const INSTRUCTIONS = `You are being used through Nodgate, from the person's chat app. These tools send them a file, ask them a \
question, set a reminder, and switch your model when they ask. A call may wait a long time for their answer: keep waiting for \
its result, since it is withdrawn when your turn ends.`;

export function ownTools(
  { toolbox }: Pick<Core, 'toolbox'>,
  { lacksShell }: Definition,
  live: () => { conversation: Conversation } | undefined,
): ToolHost {
  const names = lacksShell ? ['run_bash', ...LISTED] : LISTED;
  return {
    instructions: INSTRUCTIONS,
    tools: () => names.flatMap((name) => toolbox.get(name) ?? []).map(specOf),
    call: async (_client, request, signal) => {
      const conversation = live()?.conversation;
      if (!conversation) return { text: 'Not run: no task is in hand.', failed: true };
      const { tool: name, input: given } = toolbox.unwrap(request);
      const input = { ...Object(given) };
      // Only the running engine knows its models, and the stored call must mean the same after a restart.
      if (name === SETTINGS_TOOL && input.model) {
        const all = conversation.session.option('model')?.options ?? [];
        const [found, another] = choicesNamed(all, String(input.model));
        const candidates = all.map(({ value }) => value).join(', ') || 'none';
        if (!found || another)
          return {
            text: `Nothing changed: that is not exactly one of your models, which are: ${candidates}.`,
            failed: true,
          };
        input.model = found.value;
      }
      const [answer = { text: '', failed: true }] = await conversation.call([{ name, input }], signal);
      return answer;
    },
  };
}
