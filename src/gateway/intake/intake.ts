// Builds the way in: an event is stored by the inbox, and then routed.
import type { InboundMessage } from '../../channels/contract.ts';
import type { Command } from '../../commands/contract.ts';
import type { Mask } from '../../i18n/mask.ts';
import type { Delivery } from '../../outbox/delivery.ts';
import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';
import { Admission } from './admission.ts';
import { Amendments } from './amendments.ts';
import { Inbox } from './inbox.ts';
import { Replies } from './replies.ts';
import { Router } from './router.ts';
import { markEnd } from './task-marks.ts';
import { Throttle } from './throttle.ts';

export function createIntake(
  parts: Core & { commands: Command[]; delivery: Delivery },
  features: Feature[],
): { inbox: Inbox; admission: Admission; replies: Replies; mask: Mask } {
  const masks = [parts.mask, ...features.flatMap(({ maskIncoming }) => maskIncoming ?? [])];
  const mask: Mask = (text) => masks.reduce((masked, next) => next(masked), text);
  const intercept = (event: InboundMessage): InboundMessage => {
    for (const { takeIncoming } of features) {
      const text = takeIncoming?.(event);
      if (text !== undefined) return { ...event, text, attachments: [], quote: undefined, partial: false };
    }
    return event;
  };
  // A secret that someone pastes is not stored, and so can be neither echoed nor sent to a model.
  const withoutSecrets = (message: InboundMessage): InboundMessage => {
    const { text, quote, ...rest } = intercept(message);
    return { ...rest, text: mask(text), quote: quote && { ...quote, text: mask(quote.text) } };
  };
  parts.events.on('turnReported', (report) => markEnd(parts, report));
  const admission = new Admission(parts);
  const throttle = new Throttle(parts);
  const amendments = new Amendments({ ...parts, throttle, withoutSecrets });
  const replies = new Replies(parts);
  const router = new Router({ ...parts, mask, admission, amendments, replies });
  return { admission, replies, mask, inbox: new Inbox({ ...parts, withoutSecrets, router, throttle, amendments }) };
}
