// A message's words and files. Pure.
import type { Attachment, Content } from '../contract.ts';
import { combined, forwarded } from '../kit/content.ts';
import type { Body } from './payloads.ts';

const ENTITIES: Record<string, string> = { '&lt;': '<', '&gt;': '>', '&amp;': '&' };

/** Slack wraps mentions and addresses in angle brackets, also those that it only took for an address, such as `run.sh`. */
function unwrapped(inside: string): string {
  const [target = '', label] = inside.split(/\|(.*)/s);
  if (/^[@#]/.test(target)) return target.charAt(0) + (label || target.slice(1));
  if (target.startsWith('!')) return label || `@${target.slice(1)}`;
  if (!label) return target;
  return target === label || target.replace(/^(https?:\/\/|mailto:|tel:)/, '') === label
    ? label
    : `${label} (${target})`;
}

/** The text as it was typed, without the mention of the bot. */
export function wordsOf(text: string, botId: string): string {
  return text
    .replace(/<([^<>]*)>([,:，：]? ?)/g, (_, inside: string, after: string) =>
      inside.split('|')[0] === `@${botId}` ? '' : unwrapped(inside) + after,
    )
    .replace(/&(?:lt|gt|amp);/g, (entity) => ENTITIES[entity] ?? entity)
    .trim();
}

function attachmentsOf(files: Body['files']): Attachment[] {
  return files.map(({ name, mimetype, subtype, url_private_download: ref }) => ({
    kind: subtype === 'slack_audio' ? 'voice' : /^image\/(jpeg|png|webp|gif)/.test(mimetype) ? 'image' : 'file',
    name,
    ref,
  }));
}

export function contentOf({ text, files, attachments }: Body, botId: string): Content {
  const shares = attachments
    .filter(({ is_share }) => is_share)
    .map((share) => ({
      text: forwarded('message', wordsOf(share.text, botId)),
      attachments: attachmentsOf(share.files),
    }));
  return combined([{ text: wordsOf(text, botId), attachments: attachmentsOf(files) }, ...shares]);
}
