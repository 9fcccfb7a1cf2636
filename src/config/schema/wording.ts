// What the console's forms call each setting. The English help is the schema's description, unless one is given here.
import { type Text, t, verbatim } from '../../i18n/text.ts';
import { type Path, shapeAt } from '../shape.ts';

type Wording = [label: string, chineseLabel: string, chineseHelp: string, help?: string];

/** By the end of a setting's path, in which `*` is any one key. The longest that fits is used. */
// biome-ignore format: a table
const WORDING: Record<string, Wording> = {
  apiKey: ['API key', 'API 密钥', '在服务商的网站上获取。', "From the service's site."],
  baseUrl: ['Address', '地址', '使用官方地址时无需填写。'],
  proxy: ['Proxy', '代理', '只用于这项服务的 HTTP 代理，例如 http://127.0.0.1:7890。'],
  timeoutSeconds: ['Timeout (seconds)', '超时（秒）', '最多等待多久。'],

  language: ['Language', '语言', 'Nodgate 自己的提示文字使用的语言。'],
  timezone: ['Time zone', '时区', '例如 Asia/Shanghai。不填则使用这台电脑的时区。'],
  logLevel: ['Log level', '日志级别', '日志记录的详细程度。'],
  projects: ['Project names', '项目名称', '可用 /project 打开的文件夹，每行一个：名称=路径。', 'Folders that /project opens, one name=path on each line.'],
  'notes.folder': ['Notes folder', '笔记文件夹', '存放 Markdown 笔记的文件夹，所有者的会话都可以使用。'],
  'sessions.folder': ['Folder for sessions', '会话文件夹', '新会话的文件夹放在这里，默认是 ~/Nodgate/Sessions。'],
  forwardHeld: ['Forward what cannot be delivered', '转发无法送达的消息', '某个应用发不出卡片或回复时，改发到所有者在另一个应用的私聊。'],

  'defaults.model': ['Model', '模型', '写成 服务商/模型。不填则自动选择。', 'As provider/model. If empty, one is chosen for you.'],
  'defaults.fallbackModel': ['Fallback model', '备用模型', '常用模型不可用时，由它接手任务。'],
  'defaults.engine': ['Engine', '引擎', '新会话由谁来执行任务。默认是 Nodgate 自己。', 'What does the work in a new session. By default, Nodgate itself.'],
  'defaults.thinking': ['Thinking', '思考强度', '模型思考的深入程度。'],
  'defaults.mode': ['Mode of a new session', '新会话的审批模式', '默认在写文件和执行命令前都会询问。', 'By default, it asks before writes and commands.'],
  'channels.*.defaults.mode': ['Mode of a new session', '新会话的审批模式', '只对这个应用生效。不选则跟随“审批”页的设置。', 'For this app alone. By default, as on the Approvals page.'],
  'defaults.workspace': ['Working folder', '工作文件夹', '完整路径，或以 ~/ 开头的路径。', 'A full path, or one that starts with ~/.'],

  'providers.*.baseUrl': ['API address', 'API 地址', '中转站或自建服务的地址。使用官方地址时无需填写。'],
  'providers.*.type': ['API', '接口类型', '它使用哪家的接口格式。', 'Whose API it speaks.'],
  'providers.*.preset': ['Vendor', '厂商', '从名称和地址都看不出是哪家时才需要选择。'],
  'providers.*.api': ['OpenAI API', 'OpenAI 接口', '不选时，GPT 模型会在服务端支持的情况下使用 Responses。'],
  'providers.*.models': ['Models', '模型列表', '每行一个模型 ID。不填则向服务商查询。', 'One id on each line. If empty, the provider is asked.'],
  'providers.*.stallSeconds': ['Silence limit (seconds)', '无响应时限（秒）', '请求一直没有响应时，最多等待多久。'],
  'models.*.label': ['Display name', '显示名称', '在模型列表中显示的名称。'],
  'models.*.contextTokens': ['Context (tokens)', '上下文长度（token）', '它最多能读多少内容。'],
  'models.*.outputTokens': ['Longest reply (tokens)', '最长回复（token）', '它一次最多能输出多少内容。'],
  'models.*.seesImages': ['It sees pictures', '能看图', '是否把图片发给它。'],
  'models.*.levels': ['Thinking levels', '思考强度', '它支持的思考强度，每行一个，例如 low、high。', 'Those that it takes, one on each line, such as low and high.'],
  'price.input': ['Price of input', '输入价格', '每百万 token 多少美元。', 'US dollars for a million tokens.'],
  'price.output': ['Price of output', '输出价格', '每百万 token 多少美元。', 'US dollars for a million tokens.'],
  'price.cacheRead': ['Price of reading the cache', '读缓存价格', '不填则与输入价格相同。', 'If empty, the same as input.'],
  'price.cacheWrite': ['Price of writing the cache', '写缓存价格', '不填则与输入价格相同。', 'If empty, the same as input.'],

  allowFrom: ['Owners', '所有者', '每行一个用户 ID。通过配对加入的所有者不必写在这里。', 'One user id on each line. Those who have paired need not be listed.'],
  guests: ['Guests', '访客', '只能聊天的用户或群，每行一个 ID。陌生人给机器人发消息时，会被告知自己的 ID。', 'People or groups who may only chat, one id on each line. The bot tells a stranger their id.'],
  'channels.*.agent': ['Agent', '助手', '在这个应用里由哪个助手回答。', 'The name of the agent that answers in this app.'],
  'channels.*.token': ['Bot token', '机器人 token', '机器人的访问令牌。'],
  'channels.*.appId': ['App ID', 'App ID', '在开放平台的应用凭证页面可以找到。'],
  'channels.*.secret': ['App Secret', 'App Secret', '和 App ID 在同一个页面。'],
  'channels.*.apiRoot': ['API address', 'API 地址', '通过中转访问时才需要修改。'],
  loginRoot: ['Sign-in address', '扫码登录地址', '扫码时使用的地址，一般无需填写。', 'The address that the QR sign-in uses, if not the usual one.'],
  reactions: ['Mark messages while working', '处理时添加表情标记', '任务结束前，在消息上显示一个表情。会占用接口调用额度。'],
  streaming: ['Stream replies', '流式回复', '边生成边显示回复。会占用更多接口调用额度。'],
  messageLength: ['Message length', '单条消息长度', '回复超过这么多字符就分条发送。'],
  'channels.telegram.token': ['Bot token', '机器人 token', '由 @BotFather 提供。'],
  'telegram.drafts': ['Show drafts', '显示草稿', '私聊中用带“停止”按钮的草稿显示回复。关闭后改为不断编辑同一条消息。'],
  'telegram.tables': ['Rich tables', '富文本表格', '带表格的回复以富文本发送。如果客户端太旧无法显示，请关闭。'],
  'telegram.pollSeconds': ['Poll time (seconds)', '轮询时长（秒）', '每次长轮询保持多久。'],
  'discord.messageContent': ['Read all server messages', '读取服务器的全部消息', '也读取没有 @机器人 的消息。需要在开发者后台开启 Message Content Intent。'],
  'channels.slack.token': ['Bot token', '机器人 token', 'Bot User OAuth Token，以 xoxb- 开头。'],
  'slack.appToken': ['App-level token', 'App-Level Token', '需要 connections:write 权限，以 xapp- 开头。'],
  'channels.feishu.apiRoot': ['Edition', '版本', '飞书和 Lark 的账号互不相通。', 'Feishu and Lark have separate accounts.'],
  'channels.dingtalk.appId': ['Client ID', 'Client ID', '应用的 Client ID，也叫 AppKey。'],
  'channels.dingtalk.secret': ['Client Secret', 'Client Secret', '应用的 Client Secret，也叫 AppSecret。'],
  'dingtalk.robotCode': ['Robot code', '机器人编码', '与 Client ID 不同时才需要填写。'],
  'dingtalk.cardTemplate': ['Card template', '卡片模板 ID', '填写后卡片可以显示处理结果。不填则点按钮会发出对应的命令。'],
  'wecom.botId': ['Bot ID', 'Bot ID', '智能机器人的 Bot ID。'],
  'channels.wecom.secret': ['Secret', 'Secret', '智能机器人长连接的 Secret。'],
  'qq.tokenRoot': ['Token address', '令牌地址', '获取访问令牌的地址，默认与 API 地址相同。'],
  'qq.typing': ['Show typing', '显示“正在输入”', '私聊时显示“正在输入”。可能会占用一次被动回复。'],
  'qq.directReplies': ['Replies in a private chat', '私聊回复条数', '私聊中，QQ 允许对一条消息回复几次。'],
  'qq.directReplySeconds': ['Reply window in a private chat (seconds)', '私聊回复时限（秒）', '私聊消息在多长时间内可以回复。'],
  'qq.groupReplies': ['Replies in a group', '群聊回复条数', '群聊中，QQ 允许对一条消息回复几次。'],
  'qq.groupReplySeconds': ['Reply window in a group (seconds)', '群聊回复时限（秒）', '群聊消息在多长时间内可以回复。'],
  'qq.activePerMinute': ['Other messages a minute', '每分钟主动消息数', '每个聊天每分钟最多收到几条主动消息。'],
  'onebot.url': ['WebSocket address', 'WebSocket 地址', 'OneBot 客户端的 WebSocket 服务器地址。'],
  'channels.onebot.token': ['Token', 'Token', '客户端的访问令牌。客户端不在本机时必须填写。'],
  'onebot.sendsPerMinute': ['Messages a minute', '每分钟消息数', '每个聊天每分钟最多发送几条消息。'],
  'wechat.backend': ['Back end', '接入方式', '腾讯官方的机器人接口，或通过 wechaty 使用个人号（有封号风险）。'],
  'channels.wechat.token': ['Bot token', '机器人 token', '扫码登录后会自动填写。', 'The QR sign-in fills it in.'],
  'wechat.botId': ['Bot ID', '机器人 ID', '扫码登录后会自动填写。', 'The QR sign-in fills it in.'],
  'wechat.cdnRoot': ['File store address', '文件服务地址', '默认跟随 API 地址。'],
  'wechat.channelVersion': ['Client version', '客户端版本号', '向 iLink 报告的版本号。腾讯停用当前版本时请调高。'],
  'wechat.sendsPerMessage': ['Replies to one message', '每条消息可回复条数', '每收到一条消息后，iLink 允许机器人发送几条。'],
  'wechat.sendGapSeconds': ['Gap between sends (seconds)', '发送间隔（秒）', '两次发送之间的最短间隔。'],
  'wechat.captionWaitSeconds': ['Wait for a caption (seconds)', '等待说明文字（秒）', '收到图片或文件后，等待后续文字说明的时间。'],
  'wechat.puppet': ['Puppet', 'Puppet 包名', 'wechaty 使用的 puppet，例如 wechaty-puppet-padlocal。'],
  'wechat.puppetToken': ['Puppet token', 'Puppet token', 'puppet 服务需要时填写。'],

  'approval.base': ['Base of custom mode', '自定义模式的基础', '自定义模式下，没有规则命中的操作按这个模式处理。', 'In custom mode, this decides what no rule matches.'],
  'approval.deny': ['Deny', '禁止', '任何模式下都拒绝。每行一条，例如 run_bash:git push。', 'Refused in every mode. One rule on each line, such as run_bash:git push.'],
  'approval.ask': ['Ask', '询问', '自定义模式下总是询问，例如 mcp__*。', 'Always asks in custom mode, such as mcp__*.'],
  'approval.allow': ['Allow', '允许', '自定义模式下直接执行，例如 run_bash:npm test。', 'Runs unasked in custom mode, such as run_bash:npm test.'],
  'approval.deferSeconds': ['Wait on a card (seconds)', '等待审批（秒）', '助手等待多久之后先去做别的事。'],
  'approval.consoleDeferSeconds': ['Wait at the console (seconds)', '在控制台等待审批（秒）', '用于在控制台开始的任务，取两项中较短的。', 'For a task begun at the console, if it is the shorter of the two.'],
  'approval.expireMinutes': ['Card expiry (minutes)', '卡片有效期（分钟）', '超过这个时间没有处理，就视为拒绝。'],

  'limits.turnUsd': ['One task (US$)', '单个任务（美元）', '一个任务花到这个数就暂停，并询问是否继续。', 'A task that has spent this much asks whether to go on.'],
  'limits.dayUsd': ['One day (US$)', '每天（美元）', '当天花到这个数后，任务会先询问是否继续。', 'Once a day has cost this much, a task asks whether to go on.'],
  'limits.turnSteps': ['Model requests in one task', '单个任务的请求次数', '一个任务请求模型这么多次后暂停，并询问是否继续。', 'A task that has made this many asks whether to go on.'],
  'limits.contextTokens': ['Context (tokens)', '上下文长度（token）', '即使模型支持更长，也最多用这么多。上下文越长，每次请求越贵。'],

  'notify.when': ['Send a notice', '何时通知', '哪些任务结束时发送通知。', 'Which tasks get a notice when they end.'],
  'notify.afterSeconds': ['A long task takes (seconds)', '长任务的时长（秒）', '工作时间超过多久算长任务。', 'The working time that makes a task long.'],
  'targets.*.url': ['Webhook address', 'Webhook 地址', '群机器人的 Webhook 地址。'],
  'targets.*.secret': ['Signing secret', '签名密钥', '机器人开启了签名校验时填写。'],
  'targets.*.keyword': ['Required keyword', '自定义关键词', '机器人设置了关键词时填写。'],
  'targets.*.chats': ['Only these chats', '只通知这些聊天', '每行一个渠道，或 渠道:聊天ID。不填表示全部。'],
  'targets.*.includeAnswer': ['Include the answer', '附带回复内容', '通知里是否包含回复的开头部分。'],

  'sandbox.commands': ['Sandbox every command', '所有命令都在沙箱中运行', '命令看不到 Nodgate 的目录，凭据文件只读。'],
  'sandbox.memoryMb': ['Memory for a script (MB)', '脚本内存上限（MB）', '单个脚本最多可以使用的内存。'],
  'python.indexUrl': ['Python package index', 'Python 软件源', '软件源或镜像的地址。不填则沿用 uv 或 pip 的设置。'],

  'search.engines': ['Order of engines', '引擎顺序', '每行一个：tavily、brave、searxng、deepseek、duckduckgo。不填则先用已添加的，最后用 DuckDuckGo。', 'One on each line: tavily, brave, searxng, deepseek, duckduckgo. If empty: those added, then DuckDuckGo.'],
  'search.merge': ['Ask all engines at once', '同时使用所有引擎', '把各个引擎的结果合并在一起。', 'Their results are merged.'],
  'search.count': ['Results', '结果条数', '助手没有指定时，每次搜索返回几条。'],
  'searxng.baseUrl': ['Address', '地址', 'SearXNG 实例的地址，需要启用 json 格式。'],
  'search.deepseek.apiKey': ['API key', 'API 密钥', '不填则使用 DeepSeek 服务商的密钥。搜索单独计费。'],
  'fetch.deepseek.apiKey': ['API key', 'API 密钥', '不填则使用 DeepSeek 服务商的密钥。'],
  'fetch.maxMb': ['Largest page (MB)', '网页大小上限（MB）', '解压后超过这个大小的网页或文件不会读取。'],
  'obscura.command': ['Program', '程序', 'PATH 中的程序名，或完整路径。'],

  'vision.reader': ['Reader', '识别方式', '“自动”会依次选用能看图的模型、OCR 服务和本地 OCR。', 'Automatic takes the first there is of a model that sees, the OCR service and local OCR.'],
  'vision.model': ['Model that sees', '看图模型', '聊天模型不能看图时使用。'],
  'vision.review': ['Have a model review charts', '让模型复查图表', '检查图表时，也把图片交给能看图的模型看一遍。'],
  'service.baseUrl': ['Address', '地址', '服务器的地址，不含 /ocr。'],
  'service.apiKey': ['Access token', '访问令牌', '自建的服务不需要。'],
  'speech.provider': ['Provider', '服务商', '沿用该服务商的地址、密钥和代理。'],
  'speech.baseUrl': ['Address', '地址', '兼容 OpenAI 语音转写接口的服务地址。'],
  'speech.apiKey': ['API key', 'API 密钥', '自建的服务可能不需要。'],
  'speech.model': ['Model', '模型', '不填则使用 gpt-transcribe，不支持时改用 whisper-1。'],
  'speech.language': ['Spoken language', '语音的语言', '例如 zh。不填则由服务自动判断。'],

  command: ['Program', '程序', '要运行的程序，不经过 shell。参数请填在下面。', 'It is run without a shell. Its arguments go below.'],
  args: ['Arguments', '参数', '每行一个。', 'One on each line.'],
  env: ['Variables', '环境变量', '只提供给这个程序。每行一个：名称=值。', 'Only this program is given them. One NAME=value on each line.'],
  cwd: ['Working folder', '工作文件夹', '程序在哪里运行。默认是 Nodgate 目录下它专用的文件夹。'],
  url: ['Address', '地址', '远程服务器的地址。'],
  serverUrl: ['Address', '地址', '远程服务器的地址。', 'The address of a remote server.'],
  headers: ['Headers', '请求头', '每次请求都会带上。每行一个：名称=值。', 'Sent with every request. One Name=value on each line.'],
  type: ['Transport', '传输方式', '只有旧式的 sse 需要选择，其余会自动判断。'],
  timeout: ['Timeout (seconds)', '超时（秒）', '一次调用多久没有进展就放弃。大于 3600 时按毫秒计。'],
  roots: ["Tell it the session's folders", '告知会话的文件夹', '默认只告知在本机运行、且设置里没有指定文件夹的服务器。'],
  disabled: ['Turned off', '停用', '保留设置，但不使用它。'],
  description: ['Description', '说明', '助手查找工具时，也会匹配这里的文字。'],
  disabledTools: ['Tools to leave out', '不使用的工具', '每行一个，用它自己的工具名。'],
  'oauth.clientId': ['OAuth client ID', 'OAuth 客户端 ID', '服务只允许已注册的应用登录时填写。'],
  'oauth.clientSecret': ['OAuth client secret', 'OAuth 客户端密钥', '该应用有密钥时填写。'],
  'oauth.scopes': ['OAuth scopes', 'OAuth 权限范围', '每行一个。不填则使用服务器要求的范围。'],
  'oauth.callbackPort': ['OAuth callback port', 'OAuth 回调端口', 'http://localhost:<端口>/nodgate/callback 中的端口。不填则任选空闲端口。'],

  'engines.*.node': ['Node program', 'Node 程序', '适配器需要更高版本的 Node 时，填写它的路径。'],
  'engines.*.asksFirst': ['It always asks first', '它总是先询问', '它每次读写前都会询问，因此无需对它隐藏文件。默认只认可已知的引擎。'],
  'engines.*.login': ['Sign-in files', '登录凭据文件', '它需要读取的凭据文件或文件夹，每行一个。'],
};

const MODES = {
  ask: t('Ask', '询问我批准'),
  'auto-edit': t('Auto-edit', '替我批准'),
  'full-auto': t('Full-auto', '完全放行'),
  custom: t('Custom', '自定义'),
};

/** By a setting's key. A choice that is not here is a name, and is shown as it is. */
// biome-ignore format: a table
const CHOICES: Record<string, Record<string, Text>> = {
  mode: MODES,
  base: MODES,
  thinking: {
    off: t('Off', '关闭'), low: t('Low', '低'), medium: t('Medium', '中'), high: t('High', '高'),
    xhigh: t('Very high', '很高'), max: t('Highest', '最高'),
  },
  language: { auto: t("Each person's own", '跟随使用者'), en: verbatim('English'), zh: verbatim('中文') },
  when: {
    never: t('Never', '从不'), long: t('After a long task', '长任务结束时'),
    failure: t('After a failure', '任务失败时'), always: t('After every task', '每个任务结束时'),
  },
  reader: {
    auto: t('Automatic', '自动'), model: t('A model', '模型'),
    service: t('The OCR service', 'OCR 服务'), local: t('Local OCR', '本地 OCR'),
  },
};
const FLAG: Record<string, Text> = { true: t('Yes', '是'), false: t('No', '否') };

/** The longest first, and among those the ones without a `*`. */
const PATTERNS = Object.entries(WORDING)
  .map(([pattern, wording]) => ({ keys: pattern.split('.'), wording }))
  .sort((a, b) => b.keys.length - a.keys.length || Number(a.keys.includes('*')) - Number(b.keys.includes('*')));

/** A setting that is not in the table goes by its key, and has only English help. A test finds those. */
export function wordingAt(path: Path): { label: Text; help: Text } {
  const found = PATTERNS.find(({ keys }) => keys.every((key, at) => key === '*' || key === path.at(at - keys.length)));
  const [key, description] = [String(path.at(-1)), shapeAt(path)?.description ?? ''];
  const [label, chineseLabel, chineseHelp, help = description] = found?.wording ?? [key, key, description];
  return { label: t(label, chineseLabel), help: t(help, chineseHelp) };
}

export function choiceName(path: Path, value: string): Text {
  return (CHOICES[String(path.at(-1))] ?? FLAG)[value] ?? verbatim(value);
}
