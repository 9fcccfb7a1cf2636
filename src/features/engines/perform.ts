// Lets the agent run a call that the gate has cleared, and waits for its end.
import { isSame } from '../../agent/calls/call.ts';
import { t } from '../../i18n/text.ts';
import type { ToolResult } from '../../tools/contract.ts';
import { isOver } from './acp/tool-calls.ts';
import type { Conversation, MadeCall, Permission } from './conversation.ts';
import { askForAgain } from './prompt.ts';

/** How long a call may keep the agent's next request waiting. After that it counts as running in the background. */
const OVERLAP_MS = 3000;

const WITHDRAWN: ToolResult = {
  text: 'Not run: the engine withdrew the request.',
  failed: true,
  onCard: t('Not run: the engine no longer wanted it.', '未执行：引擎已撤回请求。'),
};
const NOT_MADE: ToolResult = {
  text: 'Not run: the engine did not make this same call again.',
  failed: true,
  onCard: t('Not run: the engine did not make the same call again.', '未执行：引擎没有再次发起同样的调用。'),
};

function isFor({ call: asked }: Permission, call: MadeCall): boolean {
  return isSame({ tool: asked.name, input: asked.input }, { tool: call.name, input: call.input });
}

/**
 * The request was lost in a restart, or the person has edited the call. Only the agent's very next request can take its
 * place, and only if it is identical. Any other stays in the queue, and is judged as a call of its own.
 */
async function askedAgain(
  conversation: Conversation,
  call: MadeCall,
  isEdited: boolean,
  signal: AbortSignal,
): Promise<Permission | undefined> {
  const { events, permissions } = conversation;
  await conversation.cancel();
  await conversation.send(askForAgain(call, isEdited));
  const permissionOf = (id = ''): Permission | undefined => permissions.get(id);
  const next = await conversation.until(
    () => events.find((event) => (event.kind === 'calls' ? permissionOf(event.calls[0]?.id) : event.kind !== 'ran')),
    signal,
  );
  const permission = next?.kind === 'calls' ? permissionOf(next.calls[0]?.id) : undefined;
  if (!next || !permission || !isFor(permission, call)) return undefined;
  events.splice(events.indexOf(next), 1);
  return permission;
}

export async function perform(
  conversation: Conversation,
  call: MadeCall,
  isEdited: boolean,
  signal: AbortSignal,
): Promise<ToolResult> {
  if (conversation.withdrawn.has(call.id)) return WITHDRAWN;
  const held = conversation.permissions.get(call.id);
  const permission = held && isFor(held, call) ? held : await askedAgain(conversation, call, isEdited, signal);
  if (!permission || signal.aborted) return NOT_MADE;
  permission.answer('allow');

  const current = () => conversation.toolCall(permission.toolCallId);
  const hasEnded = (): boolean => isOver(current()) || !conversation.isPrompting;
  await conversation.until(() => hasEnded() || conversation.permissions.size + conversation.questions.size > 0, signal);
  await conversation.until(hasEnded, AbortSignal.any([signal, AbortSignal.timeout(OVERLAP_MS)]));
  const { status, output } = current();
  if (isOver(current())) return { text: output, failed: status === 'failed' };
  const { connection } = conversation.session;
  if (signal.aborted || !connection.isOpen) {
    await conversation.cancel();
    await connection.close();
    return { text: `${output}\nThe engine was ended while this ran.`.trim(), failed: true, cutOff: true };
  }
  const continues = hasEnded() ? undefined : conversation.until(hasEnded, new AbortController().signal);
  return { text: `${output}\nThe engine has not reported its end.`.trim(), continues };
}
