// `nodgate doctor --live`: shows a live check in this terminal. It joins the running gateway, or else starts one
// that does no other work, since the end of the check would cut that work off.
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { SETUPS } from '../../channels/setups.ts';
import { printable } from '../../checks/finding.ts';
import { replaceText } from '../../config/files.ts';
import { openHome } from '../../config/home.ts';
import { type Config, channelsOf } from '../../config/schema.ts';
import { ConfigStore } from '../../config/store.ts';
import { gatewayStatus } from '../../gateway/control.ts';
import type { Gateway } from '../../gateway/gateway.ts';
import { type Request, type Result, SOCKET, type Update, update } from '../../gateway/live-check/protocol.ts';
import { Problem } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import { tildePath } from '../../system/paths.ts';
import { connectSocket, type Peer } from '../../system/socket.ts';
import { channelsWithoutOwner } from '../checks/database.ts';
import { lockOrJoin } from '../home-in-use.ts';
import { languageIn } from '../output.ts';
import { startTemporaryGateway } from '../temporary-gateway.ts';
import { LEVELS, reportOf, withReason } from './live-report.ts';
import { printMarked } from './marks.ts';

const INTERRUPTED = 130;
const INTRODUCTION = t(
  'This takes about two minutes, with the chat app open. No model is asked.\nEnter stops waiting for a step, and Ctrl-C leaves.\n',
  '大约需要两分钟，请先打开聊天应用。不会调用模型。\n回车可跳过正在等待的一步，Ctrl-C 退出。\n',
);
const BUSY = t('Another live check is under way. Finish that one first.', '已有一项实测在进行，请先完成它。');
const TOO_OLD = t(
  'The running gateway cannot do a live check. Restart it, and try again.',
  '正在运行的网关不支持实测。请重启它后再试。',
);
const ON_STANDBY = t(
  'Nodgate is not running, so any other message is kept and answered after "nodgate start".\n',
  'Nodgate 没有在运行，其他消息会先保存，等“nodgate start”之后再回复。\n',
);
const CUT_SHORT = t('The check ended early.', '实测提前结束了。');

/** With no name, the only chat app that is set up. */
function channelFor(typed: string | undefined, home: string, config: Config): string {
  const names = [...SETUPS.keys()].filter((name) => channelsOf(config)[name]);
  const channel = typed?.toLowerCase() ?? (names.length === 1 ? names[0] : undefined);
  if (!channel || !names.includes(channel)) {
    const commands = names.map((name) => `\n  nodgate doctor --live ${name}`).join('');
    throw new Problem(
      t(
        `Name a chat app that is set up. "nodgate init" adds one.${commands}`,
        `请指定一个已配置的聊天应用。可用“nodgate init”添加。${commands}`,
      ),
    );
  }
  if (!channelsWithoutOwner(home, config).includes(channel)) return channel;
  throw new Problem(
    t(
      `${channel} has no owner yet. Pair with "nodgate init" first.`,
      `${channel} 还没有所有者。请先用“nodgate init”配对。`,
    ),
  );
}

/** The gateway is a separate process, or this one, so both are reached by its socket. */
async function joinGateway(
  home: string,
  say: (text: Text) => void,
): Promise<{ peer: Peer<Update, Request>; own?: Gateway }> {
  const { own } = await lockOrJoin<{ own?: Gateway }>(
    async () => ({ own: await startTemporaryGateway(say, { standby: true }) }),
    async () => (await gatewayStatus(home)) && {},
  );
  const peer = await connectSocket<Update, Request>(home, SOCKET, update);
  if (peer) return { peer, own };
  await own?.stop();
  throw new Problem(TOO_OLD);
}

export async function liveCheck(typed: string | undefined): Promise<number> {
  const home = openHome(process.env);
  const store = new ConfigStore(home, process.env);
  const channel = channelFor(typed, home, store.current);
  const language = languageIn(store.current);
  const shown = (text: Text): string => printable(text[language], store.secrets);
  const say = (text: Text): void => console.log(shown(text));

  say(INTRODUCTION);
  const { peer, own } = await joinGateway(home, say);
  if (own) say(ON_STANDBY);
  const results: Result[] = [];
  let ending: 'finished' | 'interrupted' | undefined;
  process.once('SIGINT', () => {
    ending = 'interrupted';
    peer.close();
  });
  createInterface({ input: process.stdin }).on('line', () => peer.send({ op: 'skip' }));
  try {
    peer.send({ op: 'start', channel, language });
    for await (const news of peer.messages) {
      if (news.kind === 'busy') throw new Problem(BUSY);
      if (news.kind === 'end') ending = 'finished';
      else if (news.kind === 'ask') console.log(`→ ${shown(news.text)}`);
      else {
        results.push(news.result);
        printMarked(LEVELS[news.result.outcome], shown(withReason(news.result)));
      }
    }
  } finally {
    await own?.stop();
  }

  const path = join(home, `live-check-${channel}.txt`);
  replaceText(path, `${reportOf(channel, channelsOf(store.current)[channel] ?? {}, results)[language]}\n`);
  const count = (wanted: Result['outcome']): number => results.filter(({ outcome }) => outcome === wanted).length;
  const [passed, failed] = [count('passed'), count('failed')];
  console.log();
  if (ending !== 'finished') say(CUT_SHORT);
  say(
    t(
      `Passed: ${passed}. Failed: ${failed}.\nThe report holds no secret, id or message text, so you can share it:\n${tildePath(path)}`,
      `${passed} 项通过，${failed} 项失败。\n报告里没有密钥、ID 和消息内容，可以放心附在问题反馈里：\n${tildePath(path)}`,
    ),
  );
  if (ending === 'interrupted') return INTERRUPTED;
  return ending === 'finished' && failed === 0 ? 0 : 1;
}
