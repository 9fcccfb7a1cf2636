// DingTalk has no typing call, so a message is marked with the app's own "thinking" reaction.
import { z } from 'zod';
import { HINT_DEADLINE_MS, type Reactions } from '../contract.ts';
import type { Api } from './api.ts';
import type { Chats } from './chats.ts';

const NAME = '🤔思考中';
const THINKING = {
  emotionType: 2,
  emotionName: NAME,
  textEmotion: { emotionId: '2659900', emotionName: NAME, text: NAME, backgroundId: 'im_bg_1' },
};

export function createReactions(api: Api, chats: Chats): Reactions {
  async function call(action: 'reply' | 'recall', chat: string, openMsgId: string): Promise<void> {
    const json = { robotCode: api.robotCode, openMsgId, openConversationId: chats.conversationOf(chat), ...THINKING };
    await api.call(`/v1.0/robot/emotion/${action}`, json, z.unknown(), { deadlineMs: HINT_DEADLINE_MS });
  }
  return {
    add: ({ chat }, id) => call('reply', chat, id).then(() => id),
    remove: ({ chat }, id) => call('recall', chat, id),
  };
}
