// What a person is told when an engine cannot go on.
import { BUILT_IN_ENGINE } from '../../agent/engines.ts';
import type { Explanation } from '../../agent/turns/lifecycle.ts';
import { clipped } from '../../i18n/format.ts';
import { code, plainText } from '../../i18n/markdown.ts';
import { messageOf, Problem } from '../../i18n/problem.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import type { Action } from '../../outbox/message.ts';
import { SIGN_IN_NEEDED } from './acp/protocol.ts';
import { AgentFault, RpcError } from './acp/rpc.ts';
import type { Definition } from './definitions.ts';

/** Nothing can be hidden from the engine here, and no owner has accepted that for the session. */
export class NotAccepted extends Error {}

export const ACCEPT = 'accept';

const BACK: Action = { label: t('Back to Nodgate', '改回 Nodgate'), command: `/engine ${BUILT_IN_ENGINE}` };

export function readsAllWarning({ name, label }: Definition): Explanation {
  return {
    text: t(
      `⚠️ ${label} reads files without asking, and on this computer nothing can be hidden from it. It could read your keys, \`.env\` files, and Nodgate's own settings and chats, and send them to its model. What its own settings allow also runs with no card. Only an owner can accept that, for one session at a time.`,
      `⚠️ ${label} 读取文件时不会询问，而这台电脑无法对它隐藏任何内容。它可以读到你的密钥、\`.env\` 文件以及 Nodgate 的配置和对话，并发送给它的模型。它自己的配置所允许的命令也会直接运行，不发卡片。只有所有者可以同意，且每个会话都要单独确认。`,
    ),
    buttons: [[{ label: t('Use it anyway', '仍然使用'), command: `/engine ${name} ${ACCEPT}` }, BACK]],
  };
}

function whyText(error: unknown, { label, desk }: Definition): Text {
  if (error instanceof AgentFault) {
    const { en, zh } = plainText(error.text);
    const lead = t(`⚠️ ${label} could not go on. ${en}`, `⚠️ ${label} 无法继续：${zh}`);
    return joined([lead, error.said !== '' && verbatim(code(error.said))]);
  }
  if (error instanceof Problem) return plainText(error.text);
  if (error instanceof RpcError && error.code === SIGN_IN_NEEDED) {
    const program = desk ? code(desk[0]) : label;
    return t(
      `⚠️ ${label} is not signed in. Run ${program} at the computer and sign in there. Nodgate never handles its sign-in.`,
      `⚠️ ${label} 尚未登录。请在电脑上运行 ${program} 并完成登录，Nodgate 不会经手它的登录信息。`,
    );
  }
  const details = error instanceof RpcError ? Object(error.data).details : undefined;
  const said = code(
    clipped([messageOf(error), typeof details === 'string' && details].filter(Boolean).join(': '), 400),
  );
  return t(`⚠️ ${label} could not go on: ${said}`, `⚠️ ${label} 无法继续：${said}`);
}

/** `turnId` is the turn that Try again goes on with. */
export function explained(error: unknown, definition: Definition, turnId?: number): Explanation {
  if (error instanceof NotAccepted) return readsAllWarning(definition);
  const retry: Action[] = turnId === undefined ? [] : [{ label: t('Try again', '重试'), command: `/retry ${turnId}` }];
  return { text: whyText(error, definition), buttons: [[...retry, BACK]] };
}

/** Nothing if it simply finished. */
export function stopNote(stopReason: string, { label }: Definition): Text | undefined {
  if (stopReason === 'refusal') return t(`⚠️ ${label} declined to go on.`, `⚠️ ${label} 拒绝继续。`);
  if (!stopReason.startsWith('max_')) return undefined;
  return t(
    `⚠️ ${label} stopped at a limit of its own. Say "go on" to have it carry on.`,
    `⚠️ ${label} 达到了自身的上限，已停下。回复“继续”可让它接着做。`,
  );
}
