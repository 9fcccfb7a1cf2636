// Environment variables that mean something without being named in the config.

interface Implied {
  group: string;
  name: string;
  /** Setting → variable. A section exists as soon as its `required` variable is set. */
  required: Record<string, string>;
  optional?: Record<string, string>;
}

export const IMPLIED_SECTIONS: readonly Implied[] = [
  { group: 'channels', name: 'telegram', required: { token: 'TELEGRAM_BOT_TOKEN' } },
  { group: 'channels', name: 'discord', required: { token: 'DISCORD_BOT_TOKEN' } },
  {
    group: 'providers',
    name: 'anthropic',
    required: { apiKey: 'ANTHROPIC_API_KEY' },
    optional: { baseUrl: 'ANTHROPIC_BASE_URL' },
  },
  { group: 'providers', name: 'deepseek', required: { apiKey: 'DEEPSEEK_API_KEY' } },
  { group: 'providers', name: 'qwen', required: { apiKey: 'DASHSCOPE_API_KEY' } },
  { group: 'providers', name: 'kimi', required: { apiKey: 'MOONSHOT_API_KEY' } },
  { group: 'providers', name: 'glm', required: { apiKey: 'ZHIPUAI_API_KEY' } },
  { group: 'providers', name: 'minimax', required: { apiKey: 'MINIMAX_API_KEY' } },
  { group: 'providers', name: 'openrouter', required: { apiKey: 'OPENROUTER_API_KEY' } },
  {
    group: 'providers',
    name: 'openai',
    required: { apiKey: 'OPENAI_API_KEY' },
    optional: { baseUrl: 'OPENAI_BASE_URL' },
  },
  { group: 'providers', name: 'gemini', required: { apiKey: 'GEMINI_API_KEY' } },
];

/** Keys of models and bots. Those of developers' tools, such as `GH_TOKEN`, are left for the commands that need them. */
export const SECRET_VARIABLE =
  /^(ANTHROPIC|CLAUDE_CODE|OPENAI|AZURE_OPENAI|OPENROUTER|DEEPSEEK|GEMINI|MISTRAL|GROQ|XAI|MOONSHOT|KIMI|DASHSCOPE|ZHIPU|ZHIPUAI|ZAI|OLLAMA|MINIMAX|SILICONFLOW|TELEGRAM|DISCORD|SLACK|FEISHU|LARK|DINGTALK|WECOM|WECHAT|QQ|ONEBOT)_(\w+_)?(KEY|TOKEN|SECRET)$/i;
