// The Web API's methods, each as the scope that it needs and what it does.
import { checkMarkup, Refused, readMessage } from './slack-blocks.ts';

function conversation(slack, id) {
  if (!/^[CDG]/.test(id)) throw new Refused('channel_not_found');
  if (slack.closedChannels.has(id)) throw new Refused('not_in_channel');
  return id;
}

function ownMessage(slack, { channel, ts }) {
  const message = slack.messages.find((each) => each.channel === conversation(slack, channel) && each.ts === ts);
  if (!message) throw new Refused('message_not_found');
  return message;
}

function openStream(slack, fields) {
  const message = ownMessage(slack, fields);
  if (!message.streaming) throw new Refused('message_not_in_streaming_state');
  return message;
}

function grow(message, markdown) {
  if (!markdown) throw new Refused('no_text');
  if (message.text.length + markdown.length > 12_000) throw new Refused('msg_too_long');
  checkMarkup(message.text + markdown);
  message.text += markdown;
}

function post(slack, channel, thread_ts, fields) {
  if (slack.history.find(({ ts }) => ts === thread_ts)?.thread_ts) throw new Refused('reply_as_thread');
  const message = { channel: conversation(slack, channel), ts: slack.nextTs(), thread_ts, ...fields };
  slack.messages.push(message);
  slack.deliver({ ...message, type: 'message', user: slack.botId, bot_id: 'B1' });
  return { channel, ts: message.ts };
}

function react(slack, { channel, timestamp, name }, isAdded) {
  if (!slack.history.some((each) => each.channel === channel && each.ts === timestamp))
    throw new Refused('message_not_found');
  const key = `${timestamp} ${name}`;
  if (slack.reactions.has(key) === isAdded) throw new Refused(isAdded ? 'already_reacted' : 'no_reaction');
  slack.reactions[isAdded ? 'add' : 'delete'](key);
}

export const METHODS = {
  'auth.test': [undefined, (slack) => ({ user_id: slack.botId, team_id: 'T1' })],
  'users.info': [
    'users:read',
    (slack, { user, include_locale }) => ({
      user: { id: user, name: 'ann', real_name: `Ann ${user.slice(-2)}`, locale: include_locale && slack.locale },
    }),
  ],
  'conversations.open': ['im:write', (slack, { users }) => ({ channel: { id: slack.dmWith(users) } })],
  'conversations.replies': [
    'im:history',
    (slack, { channel, ts }) => {
      if (!channel.startsWith('D') && !slack.scopes.includes('channels:history')) throw new Refused('missing_scope');
      return { messages: [...slack.history, ...slack.messages].filter((each) => each.ts === ts) };
    },
  ],
  'chat.postMessage': [
    'chat:write',
    (slack, fields) => {
      if (fields.unfurl_links !== 'false' || fields.unfurl_media !== 'false') throw new Refused('unfurl_left_on');
      const channel = fields.channel.startsWith('U') ? slack.dmWith(fields.channel) : fields.channel;
      return post(slack, channel, fields.thread_ts, readMessage(fields));
    },
  ],
  'chat.postEphemeral': [
    'chat:write',
    (slack, fields) => {
      conversation(slack, fields.channel);
      slack.ephemeral.push({ user: fields.user, ...readMessage(fields) });
    },
  ],
  'chat.update': [
    'chat:write',
    (slack, fields) => {
      const message = ownMessage(slack, fields);
      if (message.streaming) throw new Refused('streaming_state_conflict');
      Object.assign(message, readMessage(fields));
      const changed = { ts: message.ts, text: fields.text, bot_id: 'B1', edited: { ts: slack.nextTs() } };
      slack.change(message, { subtype: 'message_changed', message: changed });
    },
  ],
  'chat.delete': [
    'chat:write',
    (slack, fields) => void slack.messages.splice(slack.messages.indexOf(ownMessage(slack, fields)), 1),
  ],
  'chat.startStream': [
    'chat:write',
    (slack, { channel, thread_ts, markdown_text, recipient_user_id, recipient_team_id }) => {
      if (!thread_ts) throw new Refused('invalid_arguments');
      if (!channel.startsWith('D') && !(recipient_user_id && recipient_team_id))
        throw new Refused('missing_recipient_user_id');
      const message = { text: '', buttons: [], streaming: true };
      grow(message, markdown_text);
      return post(slack, channel, thread_ts, message);
    },
  ],
  'chat.appendStream': ['chat:write', (slack, fields) => grow(openStream(slack, fields), fields.markdown_text)],
  'chat.stopStream': ['chat:write', (slack, fields) => void delete openStream(slack, fields).streaming],
  'reactions.add': ['reactions:write', (slack, fields) => react(slack, fields, true)],
  'reactions.remove': ['reactions:write', (slack, fields) => react(slack, fields, false)],
  'files.getUploadURLExternal': [
    'files:write',
    (slack, { filename, length }) => {
      if (!filename || !(length > 0)) throw new Refused('invalid_arguments');
      const file_id = `F${slack.uploads.size}`;
      slack.uploads.set(file_id, { name: filename, length: Number(length) });
      return { file_id, upload_url: `${slack.url}/upload/${file_id}` };
    },
  ],
  'files.completeUploadExternal': [
    'files:write',
    (slack, { files, channel_id, thread_ts }) => {
      const { name, data } = slack.uploads.get(JSON.parse(files)[0].id) ?? {};
      if (!data) throw new Refused('file_not_found');
      post(slack, channel_id, thread_ts, { text: '', buttons: [], file: { name, data } });
    },
  ],
};
