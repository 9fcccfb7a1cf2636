// Discord's REST routes, over the state of a `FakeDiscord`. A route that returns nothing answers 204.
import { asSeen } from './discord-markdown.ts';
import { checkCommands, checkMessage, Refused } from './discord-rules.ts';

const [NO_PREVIEWS, EPHEMERAL, SILENT] = [4, 64, 4096];

function channelOf(discord, id) {
  const channel = discord.channels.get(id);
  if (!channel) throw new Refused(404, 10003, 'Unknown Channel');
  return channel;
}

function messageOf(discord, channel, id) {
  const message = discord.messages.find((each) => each.id === id && each.channel_id === channel);
  if (!message) throw new Refused(404, 10008, 'Unknown Message');
  return message;
}

function shown({ content = '', components = [] }) {
  return { content, text: asSeen(content).text, buttons: components.flatMap((row) => row.components) };
}

function send(discord, { body, file }, id) {
  const channel = channelOf(discord, id);
  checkMessage(body, file, NO_PREVIEWS | SILENT);
  const first = body.enforce_nonce && discord.messages.find(({ nonce }) => nonce === body.nonce);
  if (first) return { id: first.id };
  const { flags, nonce } = body;
  const message = discord.post(channel, { author: discord.bot, content: body.content ?? '' });
  discord.messages.push({ ...message, ...shown(body), flags, nonce, file, to: channel.recipient });
  return message;
}

function toast(interaction, message) {
  checkMessage(message, undefined, NO_PREVIEWS | EPHEMERAL | SILENT);
  interaction.toasts.push({ ...shown(message), ephemeral: Boolean(message.flags & EPHEMERAL) });
}

function callBack(discord, { body }, id, token) {
  const interaction = discord.interactions.find((each) => each.id === id && each.token === token);
  if (!interaction || Date.now() - interaction.at > 3000) throw new Refused(404, 10062, 'Unknown interaction');
  if (interaction.callback) throw new Refused(400, 40060, 'Interaction has already been acknowledged');
  if (body.type > 5 && interaction.type !== 3) throw new Refused(400, 50035, 'Invalid Form Body: type');
  if (body.type === 4) toast(interaction, body.data);
  interaction.callback = body.type;
}

function followUp(discord, { body }, token) {
  const interaction = discord.interactions.find((each) => each.token === token);
  if (!interaction?.callback) throw new Refused(404, 10015, 'Unknown Webhook');
  toast(interaction, body);
  return { id: discord.nextId() };
}

export const ROUTES = [
  [/^GET \/gateway\/bot$/, ({ socketUrl, startLimit }) => ({ url: socketUrl, session_start_limit: startLimit })],
  [/^GET \/channels\/(\d+)$/, (discord, _, id) => channelOf(discord, id)],
  [/^POST \/channels\/(\d+)\/typing$/, (discord, _, id) => void channelOf(discord, id)],
  [/^POST \/channels\/(\d+)\/messages$/, send],
  [/^POST \/users\/@me\/channels$/, (discord, { body }) => discord.dmWith(body.recipient_id)],
  [/^POST \/interactions\/(\d+)\/([^/]+)\/callback$/, callBack],
  [/^POST \/webhooks\/\d+\/([^/]+)$/, followUp],
  [
    /^GET \/channels\/(\d+)\/messages$/,
    (discord, { query }, id) =>
      discord.history
        .filter((each) => each.channel_id === id && BigInt(each.id) > BigInt(query.get('after')))
        .slice(0, Math.min(100, Number(query.get('limit'))))
        .reverse(),
  ],
  [
    /^PATCH \/channels\/(\d+)\/messages\/(\d+)$/,
    (discord, { body }, channel, id) => {
      const message = messageOf(discord, channel, id);
      checkMessage(body, undefined, NO_PREVIEWS);
      Object.assign(message, shown(body), body.components ? {} : { buttons: message.buttons });
      return { id };
    },
  ],
  [
    /^DELETE \/channels\/(\d+)\/messages\/(\d+)$/,
    (discord, _, channel, id) =>
      void discord.messages.splice(discord.messages.indexOf(messageOf(discord, channel, id)), 1),
  ],
  [
    /^PUT \/applications\/\d+\/commands$/,
    (discord, { body }) => {
      checkCommands(body);
      discord.commands = body;
      return body;
    },
  ],
];
