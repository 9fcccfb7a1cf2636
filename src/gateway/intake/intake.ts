// Builds the way in: an event is stored by the inbox, and then routed.
import type { InboundEvent } from '../../channels/contract.ts';
import type { Command } from '../../commands/contract.ts';
import type { Mask } from '../../i18n/mask.ts';
import type { Delivery } from '../../outbox/delivery.ts';
import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';
import { Admission } from './admission.ts';
import { Inbox } from './inbox.ts';
import { Replies } from './replies.ts';
import { Router } from './router.ts';
import { Throttle } from './throttle.ts';

export function createIntake(
  parts: Core & { commands: Command[]; delivery: Delivery },
  features: Feature[],
): { inbox: Inbox; admission: Admission } {
  const masks = [parts.mask, ...features.flatMap(({ maskIncoming }) => maskIncoming ?? [])];
  const mask: Mask = (text) => masks.reduce((masked, next) => next(masked), text);
  const intercept = (event: InboundEvent): InboundEvent => {
    if (event.kind === 'press') return event;
    for (const { takeIncoming } of features) {
      const text = takeIncoming?.(event);
      if (text !== undefined) return { ...event, text, attachments: [], quote: undefined, partial: false };
    }
    return event;
  };
  const admission = new Admission(parts);
  const router = new Router({ ...parts, mask, admission, replies: new Replies(parts) });
  return { admission, inbox: new Inbox({ ...parts, mask, intercept, router, throttle: new Throttle(parts) }) };
}
