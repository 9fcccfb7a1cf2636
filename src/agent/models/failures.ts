// What a person is told when a model fails: the cause, and the next step.
import { clipped } from '../../i18n/format.ts';
import { code, plain } from '../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import type { ModelError, ModelFailure, ModelReply } from './contract.ts';

const REJECTED = (model: string): Text =>
  t(
    `${model} rejected the request. If it happens again, /new starts afresh.`,
    `${model} 拒绝了这次请求。如果反复出现，可用 /new 开启新会话。`,
  );

const RATE_LIMITED = (model: string): Text =>
  t(
    `${model} is over its rate limit. Try again in a minute, or pick another model.`,
    `${model} 触发了限流。请过一分钟再试，或换一个模型。`,
  );

const ADVICE: Record<ModelFailure, (model: string) => Text> = {
  unreachable: (model) =>
    t(
      `${model} cannot be reached. Check the computer's network or proxy, then try again or pick another model.`,
      `连不上 ${model}。请检查电脑的网络或代理，然后重试，或换一个模型。`,
    ),
  busy: (model) =>
    t(
      `${model} is overloaded or not answering. Try again, or pick another model.`,
      `${model} 繁忙或没有响应。可以重试，或换一个模型。`,
    ),
  'plan-limit': (model) =>
    t(
      `Your plan's allowance for ${model} is used up for now. Try again when it returns, or pick another model.`,
      `${model} 的套餐额度暂时用完了。请等额度恢复后重试，或换一个模型。`,
    ),
  key: (model) =>
    t(
      `The API key for ${model} was not accepted. Correct it in the config, then try again.`,
      `${model} 的 API 密钥无效。请在配置中更正后重试。`,
    ),
  balance: (model) =>
    t(
      `The account for ${model} is out of credit. Top it up, or pick another model.`,
      `${model} 的账户余额不足。请充值，或换一个模型。`,
    ),
  'unknown-model': (model) =>
    t(`No configured provider offers ${model}. Pick another model.`, `已配置的服务商都没有 ${model}。请换一个模型。`),
  overflow: (model) =>
    t(
      `Even summarised, this conversation is too long for ${model}. Pick another model, or /new starts afresh.`,
      `这段对话即使压缩后对 ${model} 来说仍然太长。请换一个模型，或用 /new 开启新会话。`,
    ),
  truncated: (model) =>
    t(
      `The context of ${model} is too small to read all of this, so its answer was not used. With Ollama, start it with \`OLLAMA_CONTEXT_LENGTH=32768\`, set the model's \`contextTokens\` in the config to match, and try again. Or pick another model.`,
      `${model} 的上下文太小，读不完全部内容，因此没有采用它的回答。如果用的是 Ollama，请用 \`OLLAMA_CONTEXT_LENGTH=32768\` 启动，并在配置中把该模型的 \`contextTokens\` 设为相同的值，然后重试。也可以换一个模型。`,
    ),
  content: (model) =>
    t(
      `${model} declined this request because of its content. Pick another model, or /new starts afresh.`,
      `${model} 因内容原因拒绝了这次请求。请换一个模型，或用 /new 开启新会话。`,
    ),
  unreadable: (model) =>
    t(
      `Part of the reply from ${model} could not be read, so none of it was used. Try again, or pick another model.`,
      `${model} 的回复有一部分无法解析，因此整条都没有采用。可以重试，或换一个模型。`,
    ),
  'no-summary': (model) =>
    t(
      `${model} wrote no summary, so the conversation is unchanged. Try again, or pick another model.`,
      `${model} 没能写出摘要，对话保持原样。可以重试，或换一个模型。`,
    ),
  signature: REJECTED,
  rejected: REJECTED,
};

export function failureText(error: ModelError, model: string): Text {
  const advice = (error.isRateLimit ? RATE_LIMITED : ADVICE[error.failure])(plain(model));
  return joined([
    t(`⚠️ ${advice.en}`, `⚠️ ${advice.zh}`),
    error.message !== '' && verbatim(code(clipped(error.message, 200))),
  ]);
}

/** What to add to a reply that is not a whole answer. */
export function incompleteReplyNote({ stop }: ModelReply, text: string): Text | undefined {
  if (stop === 'cut')
    return t(
      '⚠️ The reply was cut off at its length limit. Say "go on" to have it carry on.',
      '⚠️ 回复达到长度上限，被截断了。回复“继续”可让它接着做。',
    );
  if (stop === 'refusal') {
    return t(
      '⚠️ The model declined this message. It is withheld from now on, so the conversation can go on. Put it another way, or pick another model with /model.',
      '⚠️ 模型拒绝了这条消息。之后不会再把它发给模型，对话可以继续。可以换个说法，或用 /model 换一个模型。',
    );
  }
  return stop === 'end' && !text
    ? t('The model finished without a reply. Write again to go on.', '模型没有给出回复。再发一条消息即可继续。')
    : undefined;
}
