import { z } from 'zod';
import { t } from '../../i18n/text.ts';
import { defineTool, type Tool } from '../../tools/contract.ts';
import { imagesIn } from '../models/contract.ts';
import { RECALL_PICTURE } from '../requests/old-pictures.ts';
import type { AgentStores } from '../stores.ts';

export function recallPicture({ history }: Pick<AgentStores, 'history'>): Tool {
  return defineTool({
    name: RECALL_PICTURE,
    description: 'Show again an older picture of this conversation, by the id in the note that took its place.',
    keywords: 'earlier image photo screenshot again 之前 图片 照片 截图 再看',
    input: z.object({ id: z.string().regex(/^\d+\.\d+$/) }),
    barredFrom: ['external'],
    plan: ({ id }, context) => ({
      title: t('Look at an earlier picture', '查看之前的图片'),
      subject: id,
      effects: [],
      run: () => {
        const [entryId = 0, index = 0] = id.split('.').map(Number);
        const block = history.storedBlocks(context.callerId, entryId)[index];
        const images = block ? imagesIn(block).map(({ mediaType, base64 }) => ({ mediaType, base64 })) : [];
        if (images.length === 0) throw new Error(`This conversation has no picture ${id}. Copy the id from its note.`);
        return { text: `Picture ${id}.`, images };
      },
    }),
  });
}
