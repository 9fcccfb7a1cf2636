/** What a person pastes into Slack to create the app. docs/chat-apps/slack.md shows the same. */
export const MANIFEST = {
  display_information: { name: 'Nodgate' },
  features: {
    bot_user: { display_name: 'Nodgate' },
    app_home: { messages_tab_enabled: true, messages_tab_read_only_enabled: false },
    slash_commands: [{ command: '/nodgate', description: 'Run a Nodgate command' }],
  },
  oauth_config: {
    scopes: {
      bot: [
        'app_mentions:read',
        'chat:write',
        'commands',
        'files:read',
        'files:write',
        'im:history',
        'im:write',
        'reactions:write',
        'users:read',
      ],
    },
  },
  settings: {
    socket_mode_enabled: true,
    interactivity: { is_enabled: true },
    event_subscriptions: { bot_events: ['app_mention', 'message.im'] },
  },
};
