// Feishu has no typing call, so a message is marked with its "typing" emoji.
import { z } from 'zod';
import { type ChannelHost, HINT_DEADLINE_MS, type Reactions } from '../contract.ts';
import type { Api } from './api.ts';
import { lacksPermission } from './errors.ts';
import { messagePath } from './outbound.ts';

const added = z.object({ data: z.object({ reaction_id: z.string() }) });

export function createReactions(api: Api, log: ChannelHost['log']): Reactions {
  /** Not stored, so that a restart tries again once the permission has been added. */
  let refusal: unknown;
  return {
    async add(_address, messageId) {
      if (refusal) throw refusal;
      const path = `${messagePath(messageId)}/reactions`;
      const json = { reaction_type: { emoji_type: 'Typing' } };
      try {
        const { data } = await api.call(path, added, { json, deadlineMs: HINT_DEADLINE_MS });
        return `${path}/${encodeURIComponent(data.reaction_id)}`;
      } catch (error) {
        if (lacksPermission(error)) {
          refusal = error;
          log.info('messages are not marked as heard: the app lacks im:message.reactions:write_only');
        }
        throw error;
      }
    },
    async remove(_address, path) {
      await api.call(path, z.unknown(), { method: 'DELETE', deadlineMs: HINT_DEADLINE_MS });
    },
  };
}
