import { z } from 'zod';
import { messageOf } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { tildePath } from '../../system/paths.ts';
import { type CallContext, defineTool, type Tool } from '../../tools/contract.ts';
import { pathInput, resolvePath } from '../../tools/files/disk.ts';
import { pathLine } from '../../tools/files/folders.ts';
import { withFileProblems } from '../../tools/files/problems.ts';
import type { Finding } from './contract.ts';
import type { FailedChecks } from './failed-checks.ts';
import { noReaderError, ocrOf, type ReaderDependencies } from './readers.ts';
import { visionModelFor } from './vision-model.ts';

/** The first check, and one more after a fix. */
const MAX_CHECKS = 2;
const MAX_SHOWN = 20;
const FIX =
  'Fix all of it in one go, save to the same path, and check once more. What you leave as it is goes in your reply.';
const STOP = 'Stop fixing and checking. Hand the picture over, and put the remaining warnings in your reply.';

interface Inspection {
  by: string;
  isModel: boolean;
  findings: Finding[];
}

/** Inspects by OCR and by a model. One of them is enough, so this throws only if neither gives a result. */
async function inspect(
  deps: ReaderDependencies,
  context: CallContext,
  path: string,
  expected: string[],
  signal: AbortSignal,
): Promise<{ inspections: Inspection[]; errors: string[] }> {
  const { openPicture } = await import('./picture.ts');
  const picture = await withFileProblems(path, () => openPicture(path, signal));
  const ocr = ocrOf(deps);
  const byOcr = async (): Promise<Inspection | undefined> => {
    if (!ocr) return undefined;
    const { runOcr } = await import('./by-ocr.ts');
    const { findings } = await runOcr(ocr, picture, { do: 'check', expected }, signal);
    return { by: ocr.service ? 'the OCR service' : 'local OCR', isModel: false, findings };
  };
  const byModel = async (): Promise<Inspection | undefined> => {
    const { review, reader } = deps.config().vision;
    const model = review || reader === 'model' ? visionModelFor(deps, context) : undefined;
    if (!model) return undefined;
    const { reviewText } = await import('./by-model.ts');
    return { by: model.label, isModel: true, findings: await reviewText(model, picture, expected, signal) };
  };
  const settled = await Promise.allSettled([byOcr(), byModel()]);
  signal.throwIfAborted();
  const inspections = settled.flatMap((each) => (each.status === 'fulfilled' && each.value ? [each.value] : []));
  const errors = settled.flatMap((each) => (each.status === 'rejected' ? [messageOf(each.reason)] : []));
  if (inspections.length === 0) throw errors.length > 0 ? new Error(errors.join('\n')) : noReaderError(deps);
  return { inspections, errors };
}

/** OCR overlooks faint and curved text. If a model reports nothing missing, text that OCR missed is only a warning. */
function mergeFindings(inspections: Inspection[]): (Finding & { by: string })[] {
  const allSeen = inspections.some(
    ({ isModel, findings }) => isModel && !findings.some(({ kind }) => kind === 'missing'),
  );
  return inspections
    .flatMap(({ by, findings }) =>
      findings.map((each) => ({ ...each, by, certain: each.certain && !(allSeen && each.kind === 'missing') })),
    )
    .sort((a, b) => Number(b.certain) - Number(a.certain));
}

export function checkImage(deps: ReaderDependencies, failedChecks: FailedChecks): Tool {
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
          const before = failedChecks.count(context, path);
          if (before >= MAX_CHECKS) return { text: `Not checked: it has had its one re-check. ${STOP}`, failed: true };
          const { inspections, errors } = await inspect(deps, context, path, expected, signal);
          const findings = mergeFindings(inspections);
          const verdict = findings.some(({ certain }) => certain) ? 'fail' : findings.length > 0 ? 'warn' : 'pass';
          const failures = verdict === 'pass' ? 0 : before + 1;
          const lines = [
            `${verdict} (checked by ${inspections.map(({ by }) => by).join(' and ')})`,
            ...findings
              .slice(0, MAX_SHOWN)
              .map(
                ({ kind, certain, detail, box, by }) =>
                  `- ${kind}${certain ? '' : ' (perhaps)'}: ${detail}${box ? ` at [${box.join(',')}]` : ''} (${by})`,
              ),
            findings.length > MAX_SHOWN && `…and ${findings.length - MAX_SHOWN} more.`,
            ...errors.map((error) => `One look could not be taken: ${error}`),
            failures > 0 && (failures < MAX_CHECKS ? FIX : `That was the one re-check. ${STOP}`),
          ];
          return { text: lines.filter(Boolean).join('\n'), commit: () => failedChecks.record(context, path, failures) };
        },
      };
    },
  });
}
