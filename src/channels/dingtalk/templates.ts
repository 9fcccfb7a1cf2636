// Cards made from a template. Their buttons are really pressed, and they can be changed afterwards.
import { hash } from 'node:crypto';
import { z } from 'zod';
import type { Moment, TextPart } from '../contract.ts';
import type { Api } from './api.ts';
import { refusal } from './errors.ts';
import { inert, toMarkdown } from './render.ts';

const COLOURS = { success: 'blue', danger: 'red' };
const IN_GROUP = 'group-';
const IN_PRIVATE = 'direct-';

const outcome = z.object({ success: z.boolean(), errorMsg: z.string().nullish() });
const delivered = outcome.extend({ result: z.object({ deliverResults: z.array(outcome).nullish() }).nullish() });

/** A press does not say what kind of chat it comes from, so the card's id does. Nothing for a card that is not ours. */
export function isPrivateCard(outTrackId: string): boolean | undefined {
  if (outTrackId.startsWith(IN_PRIVATE)) return true;
  return outTrackId.startsWith(IN_GROUP) ? false : undefined;
}

function cardData({ markdown, buttons = [] }: TextPart): object {
  const msgButtons = buttons.flat().map(({ label, command, style }) => ({
    text: inert(label),
    color: style ? COLOURS[style] : 'gray',
    id: command,
    request: true,
  }));
  const sys_full_json_obj = JSON.stringify({ msgButtons });
  return { cardParamMap: { title: 'Nodgate', markdown: toMarkdown(markdown), tips: '', sys_full_json_obj } };
}

function spaceOf(chat: string, group: boolean, robotCode: string): object {
  const model = { supportForward: false };
  return group
    ? {
        openSpaceId: `dtv1.card//IM_GROUP.${chat}`,
        imGroupOpenSpaceModel: model,
        imGroupOpenDeliverModel: { robotCode },
      }
    : {
        openSpaceId: `dtv1.card//IM_ROBOT.${chat}`,
        imRobotOpenSpaceModel: model,
        imRobotOpenDeliverModel: { spaceType: 'IM_ROBOT' },
      };
}

export async function deliverCard(
  api: Api,
  { template, chat, group, key }: { template: string; chat: string; group: boolean; key: string },
  part: TextPart,
): Promise<Moment> {
  const card = {
    cardTemplateId: template,
    outTrackId: (group ? IN_GROUP : IN_PRIVATE) + hash('sha256', key).slice(0, 32),
    callbackType: 'STREAM',
    cardData: cardData(part),
    ...spaceOf(chat, group, api.robotCode),
  };
  const { body, moment } = await api.call('/v1.0/card/instances/createAndDeliver', card, delivered);
  const failed = [body, ...(body.result?.deliverResults ?? [])].find(({ success }) => !success);
  if (failed) throw refusal('permanent', failed.errorMsg ?? 'not delivered');
  return moment;
}

export async function updateCard(api: Api, outTrackId: string, part: TextPart): Promise<void> {
  const change = { outTrackId, cardData: cardData(part), cardUpdateOptions: { updateCardDataByKey: true } };
  const { body } = await api.call('/v1.0/card/instances', change, outcome, { method: 'PUT' });
  if (!body.success) throw refusal('permanent', body.errorMsg ?? 'not updated');
}
