import { audienceOf } from '../../agent/sessions/settings.ts';
import { WEB } from '../../channels/list.ts';
import type { Command, Invocation, Reply } from '../../commands/contract.ts';
import { firstVerb } from '../../commands/parse.ts';
import type { Core } from '../../gateway/core.ts';
import { normalized } from '../../i18n/format.ts';
import { plain } from '../../i18n/markdown.ts';
import { Problem } from '../../i18n/problem.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import { type Action, inRows, type Outgoing } from '../../outbox/message.ts';
import type { Memories, Memory } from './memories.ts';
import { scopesAt } from './scope.ts';
import { labelOf } from './views.ts';

const PAGE_SIZE = 6;
const USAGE = t(
  '`/memory search <words>`\n`/memory delete <number>`',
  '`/memory search <关键词>` 搜索\n`/memory delete <编号>` 删除',
);
const EMPTY = t('Nothing is remembered here yet. Say "remember that…".', '这里还没有记忆。对我说“记住……”即可。');
const NO_MATCH = t('No memory matches. /memory lists them.', '没有找到相关的记忆。用 /memory 查看列表。');
const PROJECT_ONLY = t(
  "_Only this project's memory is shown in a group. The rest is in your private chat._",
  '_群里只显示当前项目的记忆，其余请在私聊中查看。_',
);
const NOT_WITH_GUESTS = t(
  'A guest has spoken here, so this session has no memory. Use /memory in your private chat.',
  '有访客在这里发过言，本会话不使用记忆。请在私聊中使用 /memory。',
);

function numberIn(text: string): number | undefined {
  const digits = /^#?(\d{1,15})$/.exec(normalized(text))?.[1];
  return digits ? Number(digits) : undefined;
}

function memoryText(memory: Memory): Text {
  return joined([joined([verbatim(`**${memory.id}**`), labelOf(memory)], ' · '), verbatim(plain(memory.content))]);
}

function deleteButton({ id }: Memory): Action {
  return { label: t(`Delete ${id}`, `删除 ${id}`), command: `/memory delete ${id}` };
}

/** `next` is the first memory of the following page. */
function listing(found: Memory[], none: Text, direct: boolean, next?: Memory): Outgoing {
  const note = !direct && PROJECT_ONLY;
  if (found.length === 0) return { text: joined([none, note], '\n\n') };
  const older = next ? [[{ label: t('Older', '更早的'), command: `/memory list ${next.id}` }]] : [];
  return {
    text: joined([...found.map(memoryText), note], '\n\n'),
    buttons: [...inRows(found.map(deleteButton), 3), ...older],
    typed: joined([
      USAGE,
      next && t(`\`/memory list ${next.id}\` for older ones`, `\`/memory list ${next.id}\` 更早的`),
    ]),
  };
}

export function memoryCommand(memories: Memories, { settings }: Pick<Core, 'settings'>): Command {
  const scopesFor = ({ session, direct }: Invocation): string[] => {
    const rights = settings.rights(session);
    const audience = audienceOf(rights, direct);
    if (audience === 'guest') throw new Problem(NOT_WITH_GUESTS);
    // A private chat shows every scope. Otherwise the memories of a deleted project or session could never be removed.
    return audience === 'private' ? memories.scopes() : scopesAt({ ...rights, audience });
  };

  const remove = (scopes: string[], id: number | undefined, isFromPage: boolean): Reply => {
    if (id === undefined) return { text: USAGE };
    const memory = memories.byId(scopes, id);
    if (!memory) {
      return {
        toast: t(`There is no memory ${id} here. /memory lists them.`, `这里没有 ${id} 号记忆。用 /memory 查看列表。`),
      };
    }
    memories.forget(id);
    // The console would keep a reply among its notices.
    if (isFromPage) return { toast: t('🗑 Deleted.', '🗑 已删除。') };
    // The reply has the whole text, so that a memory deleted by mistake can be saved again.
    return { text: joined([t('🗑 Deleted:', '🗑 已删除：'), memoryText(memory)]) };
  };

  return {
    name: 'memory',
    summary: t('List, search and delete memories', '查看、搜索和删除记忆'),
    isOver: (args) => {
      const [verb, rest] = firstVerb(args);
      return verb === 'delete' && !memories.byId(memories.scopes(), numberIn(rest) ?? 0);
    },
    run: (invocation) => {
      const { args, direct, chat, moment } = invocation;
      const scopes = scopesFor(invocation);
      const [verb, rest] = firstVerb(args);
      if (verb === 'delete') return remove(scopes, numberIn(rest), chat.channel === WEB && !moment);
      if (!verb || verb === 'list') {
        const found = memories.list(scopes, PAGE_SIZE + 1, numberIn(rest));
        return listing(found.slice(0, PAGE_SIZE), rest ? NO_MATCH : EMPTY, direct, found[PAGE_SIZE]);
      }
      const query = verb === 'search' ? rest : args;
      return query ? listing(memories.searchAsTyped(scopes, query, PAGE_SIZE), NO_MATCH, direct) : { text: USAGE };
    },
  };
}
