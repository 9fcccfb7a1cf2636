// What Discord refuses in a request's body.
export class Refused extends Error {
  constructor(status, code, message) {
    super(message);
    Object.assign(this, { status, code });
  }
}

const within = (text, most) => typeof text === 'string' && text.length > 0 && text.length <= most;

function form(isValid, fault) {
  if (!isValid) throw new Refused(400, 50035, `Invalid Form Body: ${fault}`);
}

export function checkMessage({ content = '', components = [], allowed_mentions, nonce, flags = 0 }, file, mayFlag) {
  if (!content.trim() && !file) throw new Refused(400, 50006, 'Cannot send an empty message');
  if (file?.data.length > 10 * 1024 * 1024) throw new Refused(413, 40005, 'Request entity too large');
  form(content.length <= 2000 && content.isWellFormed(), 'content');
  form(nonce === undefined || within(nonce, 25), 'nonce');
  form((flags & ~mayFlag) === 0, 'flags');
  // Discord would take this one, and ping.
  form(allowed_mentions?.parse?.length === 0 && !allowed_mentions.users, 'allowed_mentions');
  const buttons = components.flatMap((row) => row.components);
  form(components.length <= 5, 'rows');
  form(
    components.every((row) => row.type === 1 && row.components.length > 0 && row.components.length <= 5),
    'row',
  );
  form(new Set(buttons.map(({ custom_id }) => custom_id)).size === buttons.length, 'repeated custom_id');
  for (const { type, style, label, custom_id } of buttons) {
    form(type === 2 && style >= 1 && style <= 4 && within(label, 80) && within(custom_id, 100), 'button');
  }
}

export function checkCommands(commands) {
  form(commands.length <= 100 && new Set(commands.map(({ name }) => name)).size === commands.length, 'commands');
  for (const each of commands.flatMap((command) => [command, ...(command.options ?? [])])) {
    const descriptions = [each.description, ...Object.values(each.description_localizations ?? {})];
    form(/^[a-z0-9_-]{1,32}$/.test(each.name) && descriptions.every((text) => within(text, 100)), each.name);
  }
}
