import { parseArgs } from 'node:util';
import { messageOf, Problem } from '../../i18n/problem.ts';
import { joined, type Text, t } from '../../i18n/text.ts';
import { type Values, withoutEmpty } from './sections.ts';

export const USAGE = t(
  `Usage: nodgate init [flags]

In a terminal it asks. Any of these does its step without prompts:

  --provider <name>   [--api-key <key>] [--base-url <address>]
  --model <model>
  --engine <name>     Claude Code, Codex or another agent, in place of a provider
  --channel <name>    [--set <key>=<value>]…
  --owner <id>        On --channel, or on the only chat app
  --workspace <folder>
  --robot <type>      --robot-url <webhook> [--robot-secret <secret>] [--robot-keyword <word>]

  --language en|zh
  --proxy <address>   For each service that this run sets up
  --no-test           Save without testing

A value such as '\${MY_KEY}' is saved as a reference, and keeps the secret out of your shell's history.`,
  `用法：nodgate init [参数]

在终端里直接运行会逐步提问。给出下列任一参数，则不提问，直接完成对应步骤：

  --provider <名称>   [--api-key <密钥>] [--base-url <地址>]
  --model <模型>
  --engine <名称>     用 Claude Code、Codex 等引擎代替服务商
  --channel <名称>    [--set <键>=<值>]…
  --owner <ID>        用于 --channel 指定的或唯一的聊天应用
  --workspace <文件夹>
  --robot <类型>      --robot-url <Webhook> [--robot-secret <密钥>] [--robot-keyword <关键词>]

  --language en|zh
  --proxy <地址>      用于本次配置的各项服务
  --no-test           不测试，直接保存

写成 '\${MY_KEY}' 的值会按引用保存，密钥不会留在 shell 历史里。`,
);

const text = { type: 'string' } as const;
const OPTIONS = {
  provider: text,
  'api-key': text,
  'base-url': text,
  model: text,
  engine: text,
  channel: text,
  set: { type: 'string', multiple: true },
  owner: text,
  workspace: text,
  robot: text,
  'robot-url': text,
  'robot-secret': text,
  'robot-keyword': text,
  language: text,
  proxy: text,
  'no-test': { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
} as const;

/** Without prompts, each of these would be ignored unless its step is named. */
const STEP_OF = [
  ['api-key', 'provider'],
  ['base-url', 'provider'],
  ['set', 'channel'],
  ['robot-url', 'robot'],
  ['robot-secret', 'robot'],
  ['robot-keyword', 'robot'],
] as const;

export type Flags = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>['values'];

export function withUsage(fault: Text): Problem {
  return new Problem(joined([fault, USAGE], '\n\n'));
}

export function parseFlags(args: string[]): Flags {
  try {
    return parseArgs({ args, options: OPTIONS }).values;
  } catch (error) {
    // Only a flag's name is repeated: any other word could be a secret.
    const [, flag] = /^(?:Unknown option|Option) '(--[a-z-]+)/.exec(messageOf(error)) ?? [];
    throw withUsage(
      flag
        ? t(`${flag} is unknown, or lacks its value.`, `参数 ${flag} 不存在，或缺少取值。`)
        : t('Every value needs its flag.', '每个值前面都要有参数名。'),
    );
  }
}

export function hasStepFlag({ provider, model, engine, channel, owner, workspace, robot }: Flags): boolean {
  return [provider, model, engine, channel, owner, workspace, robot].some((value) => value !== undefined);
}

export function rejectOrphanFlags(flags: Flags): void {
  const [flag, step] = STEP_OF.find(([flag, step]) => flags[flag] !== undefined && flags[step] === undefined) ?? [];
  if (flag) throw withUsage(t(`--${flag} needs --${step}.`, `--${flag} 需要和 --${step} 一起使用。`));
}

/** What the flags say about each section, with prompts or without. */
export function presetsOf(flags: Flags): Record<'provider' | 'channel' | 'robot', Values> {
  const { proxy, set = [] } = flags;
  const settings = set.map((pair) => {
    const [, key, value] = /^([a-zA-Z]+)=(.+)$/s.exec(pair) ?? [];
    if (!key) throw withUsage(t('--set takes key=value, such as token=….', '--set 的格式是 键=值，例如 token=…。'));
    return [key, value];
  });
  return {
    provider: withoutEmpty({ apiKey: flags['api-key'], baseUrl: flags['base-url'], proxy }),
    channel: withoutEmpty({ proxy, ...Object.fromEntries(settings) }),
    robot: withoutEmpty({
      url: flags['robot-url'],
      secret: flags['robot-secret'],
      keyword: flags['robot-keyword'],
      proxy,
    }),
  };
}
