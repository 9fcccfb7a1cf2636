import { lstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { imageForModel } from '../../documents/image-for-model.ts';
import { chineseFont } from '../../system/fonts.ts';
import { realPath } from '../../system/paths.ts';
import { filtered } from '../../system/process-filter.ts';
import { ownProgram } from '../../system/programs.ts';
import type { ToolResult } from '../../tools/contract.ts';
import { isStillReal } from '../../tools/files/disk.ts';

const LIMITS = { timeoutMs: 15_000, maxBytes: 20 * 1024 ** 2 };
/** In points. In a wider chart, a phone shows the labels at under half their size. */
const PHONE_WIDTH = 750;
const NO_FONT = `No PNG was made: this machine has no Chinese font, so the labels would be empty boxes. The SVG shows \
properly on a phone. Tell the person, and that installing one fixes it (Debian: apt install fontconfig fonts-wqy-microhei).`;

const drawing = z.object({ svg: z.string(), png: z.base64(), width: z.number(), warnings: z.array(z.string()) });

/** Uses the first name that is free for every extension. An identical file, as left by a crash, is reused. */
function saveFiles(sessionFolder: string, files: [extension: string, data: Buffer][]): string[] {
  const output = join(realPath(sessionFolder, '/'), 'output');
  if (!isStillReal(output)) throw new Error(`${output} is a link. Remove it, and draw again.`);
  mkdirSync(output, { recursive: true });
  for (let copy = 1; ; copy++) {
    const targets = files.map(([extension, data]) => {
      const path = join(output, `flowchart${copy === 1 ? '' : `-${copy}`}.${extension}`);
      const existing = lstatSync(path, { throwIfNoEntry: false });
      const isUsable =
        !existing || (existing.isFile() && existing.size === data.length && readFileSync(path).equals(data));
      return { path, data, existing, isUsable };
    });
    if (!targets.every(({ isUsable }) => isUsable)) continue;
    for (const { path, data, existing } of targets)
      if (!existing) writeFileSync(path, data, { flag: 'wx', flush: true });
    return targets.map(({ path }) => path);
  }
}

export async function draw(
  dot: string,
  sessionFolder: string,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<ToolResult> {
  const font = await chineseFont(env);
  const command = [...ownProgram('flowchart-filter'), ...(font ? [font.family] : [])];
  const result = await filtered(command, dot, { ...LIMITS, env, signal });
  if (result.how === 'failed') throw new Error(result.stderr || 'Graphviz crashed. Simplify the graph.');
  if (result.how !== 'done') throw new Error('The graph is too complex to draw in time. Simplify it, or split it.');
  const { svg, png, width, warnings } = drawing.parse(JSON.parse(result.output.toString()));
  const lacksFont = !font && /\p{Script=Han}/u.test(svg);
  const picture = lacksFont ? undefined : Buffer.from(png, 'base64');
  const paths = saveFiles(sessionFolder, [
    ['svg', Buffer.from(svg)],
    ...(picture ? [['png', picture] as [string, Buffer]] : []),
  ]);
  const image = picture && (await imageForModel(picture, signal));
  const lines = [
    `Saved, and sent with your answer: ${paths.join(', ')}`,
    lacksFont && NO_FONT,
    width > PHONE_WIDTH && 'It is too wide for a phone without zooming. Top to bottom with short labels reads better.',
    ...warnings.map((warning) => `Graphviz: ${warning}`),
  ];
  return { text: lines.filter(Boolean).join('\n'), images: image && [image] };
}
