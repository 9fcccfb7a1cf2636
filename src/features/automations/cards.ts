// The cards that set up or change an automation. Pure.
import { plain } from '../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import type { Preview } from '../../tools/contract.ts';
import type { AutomationSpec } from './automations.ts';
import { termsOf } from './terms.ts';
import { formatDateTime } from './trigger.ts';
import { nextRunText, triggerText } from './views.ts';

const nameText = ({ name }: AutomationSpec): Text => verbatim(`**${plain(name)}**`);

/** Everything that the owner approves. */
export function previewOf(spec: AutomationSpec, nextAt: number | undefined, warnings: Text[] = []): Preview {
  const { name, trigger, zone, job } = spec;
  return {
    ...(job.text !== '' && { block: { language: '', text: job.text } }),
    lines: [
      joined([name !== job.text && nameText(spec), triggerText(trigger)], ' · '),
      ...(nextAt === undefined ? [] : [nextRunText(nextAt, zone)]),
      ...termsOf(spec),
      ...warnings,
    ],
  };
}

/** Whole, so that two times which differ never read the same. */
function whenText({ trigger, zone }: AutomationSpec, showsZone: boolean): Text {
  const when = trigger.kind === 'once' ? verbatim(formatDateTime(trigger.at, zone)) : triggerText(trigger);
  return joined([when, showsZone && verbatim(`(${plain(zone)})`)], ' ');
}

function oldAndNew(before: Text, after: Text): Text {
  return before.en === after.en ? after : joined([before, after], ' → ');
}

function textChange(before: string, after: string): Preview['block'] {
  if (before === after) return after ? { language: '', text: after } : undefined;
  const signed = (sign: string, text: string): string[] => (text ? [text.replace(/^/gm, `${sign} `)] : []);
  return { language: 'diff', text: [...signed('-', before), ...signed('+', after)].join('\n') };
}

/** What was, where that differs, and then everything that the owner approves. */
export function changePreview(
  old: AutomationSpec,
  spec: AutomationSpec,
  nextAt: number | undefined,
  warnings: Text[],
): Preview {
  const [before, after] = [termsOf(old), termsOf(spec)];
  const lacks = (lines: Text[]) => (line: Text) => !lines.some(({ en }) => en === line.en);
  const [gone, added] = [before.filter(lacks(after)), after.filter(lacks(before))];
  const showsZone = old.zone !== spec.zone;
  const block = textChange(old.job.text, spec.job.text);
  return {
    ...(block && { block }),
    lines: [
      ...(spec.name === spec.job.text ? [] : [oldAndNew(nameText(old), nameText(spec))]),
      oldAndNew(whenText(old, showsZone), whenText(spec, showsZone)),
      ...(nextAt === undefined ? [] : [nextRunText(nextAt, spec.zone)]),
      ...(gone.length > 0 ? [t('**No longer:**', '**原来：**'), ...gone] : []),
      ...(gone.length + added.length > 0 && after.length > 0 ? [t('**From now on:**', '**改为：**')] : []),
      ...after,
      ...warnings,
    ],
  };
}
