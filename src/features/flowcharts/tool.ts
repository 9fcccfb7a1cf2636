import { z } from 'zod';
import type { Core } from '../../gateway/core.ts';
import { t } from '../../i18n/text.ts';
import { defineTool, type Tool } from '../../tools/contract.ts';

const MAX_DOT_CHARS = 30_000;

export function drawFlowchart({ env }: Pick<Core, 'env'>): Tool {
  return defineTool({
    name: 'draw_flowchart',
    description: `Draw a Graphviz graph as an SVG and a PNG, which are sent with your answer. For a phone: top to bottom, \
at most 3 boxes abreast, short labels broken with \\n. Fonts and a style are set for you; images and links are dropped.`,
    keywords: 'flowchart diagram graph graphviz dot process tree 流程图 示意图 架构图 关系图 画图',
    input: z.object({
      dot: z.string().min(1).max(MAX_DOT_CHARS).describe('Such as: digraph { a [label="Start"]; a -> b }'),
    }),
    plan: ({ dot }, { folder }) => ({
      title: t('Draw a flowchart', '绘制流程图'),
      subject: '',
      // Graphviz runs in WebAssembly with no files or network, and what it makes only adds to output/.
      effects: [{ kind: 'script', network: false }],
      atomic: true,
      run: async (signal) => (await import('./draw.ts')).draw(dot, folder, env(), signal),
    }),
  });
}
