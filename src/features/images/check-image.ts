import { z } from 'zod';
import { messageOf } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { tildePath } from '../../system/paths.ts';
import { type CallContext, defineTool, type Tool } from '../../tools/contract.ts';
import { pathInput, resolvePath } from '../../tools/files/disk.ts';
import { pathLine } from '../../tools/files/folders.ts';
import { withFileProblems } from '../../tools/files/problems.ts';
import type { Checks } from './checks.ts';
import type { Finding } from './contract.ts';
import { type Means, noReader, ocrOf } from './readers.ts';

/** The first, and one after a fix. */
const MAX_CHECKS = 2;
const MAX_SHOWN = 20;
const FIX =
  'Fix all of it in one go, save to the same path, and check once more. What you leave as it is goes in your reply.';
const STOP = 'Stop fixing and checking. Hand the picture over, and put the remaining warnings in your reply.';

interface Look {
  by: string;
  isModel: boolean;
  findings: Finding[];
}

/** Either look will do, so one that fails becomes a note, unless both do. */
async function looksAt(
  means: Means,
  context: CallContext,
  path: string,
  expected: string[],
  signal: AbortSignal,
): Promise<{ looks: Look[]; faults: string[] }> {
  const { openPicture } = await import('./picture.ts');
  const picture = await withFileProblems(path, () => openPicture(path));
  const ocr = ocrOf(means);
  const first = async (): Promise<Look | undefined> => {
    if (!ocr) return undefined;
    const { byOcr } = await import('./by-ocr.ts');
    const { findings } = await byOcr(ocr, picture, { do: 'check', expected }, signal);
    return { by: ocr.service ? 'the OCR service' : 'local OCR', isModel: false, findings };
  };
  const second = async (): Promise<Look | undefined> => {
    const { review, reader } = means.config().vision;
    const viewer = review || reader === 'model' ? means.viewer(context) : undefined;
    if (!viewer) return undefined;
    const { reviewed } = await import('./by-model.ts');
    return { by: viewer.label, isModel: true, findings: await reviewed(viewer, picture, expected, signal) };
  };
  const settled = await Promise.allSettled([first(), second()]);
  signal.throwIfAborted();
  const looks = settled.flatMap((each) => (each.status === 'fulfilled' && each.value ? [each.value] : []));
  const faults = settled.flatMap((each) => (each.status === 'rejected' ? [messageOf(each.reason)] : []));
  if (looks.length === 0) throw faults.length > 0 ? new Error(faults.join('\n')) : noReader(means);
  return { looks, faults };
}

/** OCR overlooks faint and curved text. When a model misses nothing, what OCR could not find only warns. */
function weighed(looks: Look[]): (Finding & { by: string })[] {
  const allSeen = looks.some(({ isModel, findings }) => isModel && !findings.some(({ kind }) => kind === 'missing'));
  return looks
    .flatMap(({ by, findings }) =>
      findings.map((each) => ({ ...each, by, certain: each.certain && !(allSeen && each.kind === 'missing') })),
    )
    .sort((a, b) => Number(b.certain) - Number(a.certain));
}

export function checkImage(means: Means, checks: Checks): Tool {
  return defineTool({
    name: 'check_image',
    description:
      'Check a finished chart or map for missing, garbled, cut-off and overlapping text: pass, warn or fail. expected: the texts that it must show, such as title, axis names and legend. One re-check is allowed after a fix.',
    keywords: 'verify review chart plot map figure labels font 检查 图表 地图 乱码 重叠 截断 缺字',
    input: z.object({ path: pathInput, expected: z.array(z.string().trim().min(1).max(200)).max(100).default([]) }),
    editable: 'path',
    plan({ path: given, expected }, context) {
      const path = resolvePath(given, context);
      return {
        title: t('Check a picture', '检查图片'),
        subject: tildePath(path),
        effects: [{ kind: 'read', path }],
        preview: () => ({ lines: [pathLine(path)] }),
        async run(signal) {
          const before = checks.failures(context, path);
          if (before >= MAX_CHECKS) return { text: `Not checked: it has had its one re-check. ${STOP}`, failed: true };
          const { looks, faults } = await looksAt(means, context, path, expected, signal);
          const findings = weighed(looks);
          const verdict = findings.some(({ certain }) => certain) ? 'fail' : findings.length > 0 ? 'warn' : 'pass';
          const failures = verdict === 'pass' ? 0 : before + 1;
          const lines = [
            `${verdict} (checked by ${looks.map(({ by }) => by).join(' and ')})`,
            ...findings
              .slice(0, MAX_SHOWN)
              .map(
                ({ kind, certain, detail, box, by }) =>
                  `- ${kind}${certain ? '' : ' (perhaps)'}: ${detail}${box ? ` at [${box.join(',')}]` : ''} (${by})`,
              ),
            findings.length > MAX_SHOWN && `…and ${findings.length - MAX_SHOWN} more.`,
            ...faults.map((fault) => `One look could not be taken: ${fault}`),
            failures > 0 && (failures < MAX_CHECKS ? FIX : `That was the one re-check. ${STOP}`),
          ];
          return { text: lines.filter(Boolean).join('\n'), commit: () => checks.note(context, path, failures) };
        },
      };
    },
  });
}
