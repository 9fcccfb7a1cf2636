// WeChat through wechaty: a personal account, driven by whichever puppet the config names.
import type { WechatConfig } from '../../../config/schema/channels/wechat.ts';
import { Problem } from '../../../i18n/problem.ts';
import { t } from '../../../i18n/text.ts';
import { type Channel, type ChannelHost, type Part, SendError } from '../../contract.ts';
import { withTimeout } from '../../kit/deadline.ts';
import { TimedOut } from '../../kit/errors.ts';
import { MAX_DOWNLOAD_BYTES, readAtMost, refuseIfOver } from '../../kit/request.ts';
import { toPlainMessage } from '../../markdown/plain.ts';
import { Account, PUPPET, puppetFailed } from './account.ts';
import { type Bot, type Library, loadLibrary } from './library.ts';

const MAX_TEXT_LENGTH = 2000;
const MAX_FILE_BYTES = 25 * 1024 * 1024;
const TEXT_WITHIN_MS = 30_000;
const FILE_WITHIN_MS = 120_000;
/** About a minute of the core's back-off. A puppet's errors do not say whether trying again can help. */
const MAX_TRIES = 8;

/** Rejects, saying what to do, if wechaty or the puppet is not installed. Nothing is started until `run`. */
export async function createWechaty(config: WechatConfig, host: ChannelHost): Promise<Channel> {
  if (config.proxy) {
    throw new Problem(
      t(
        'A puppet makes its own connections, and cannot be given a proxy. Remove channels.wechat.proxy.',
        'puppet 自行建立连接，无法为它指定代理。请删除 channels.wechat.proxy。',
      ),
    );
  }
  const library = await loadLibrary(config, host);
  const account = new Account(library, host, config.captionWaitSeconds);
  const pace = { sends: 1, perMs: config.sendGapSeconds * 1000 };
  const failedTries = new Map<string, number>();
  return {
    personal: true,
    // Sends are costly, because each adds to the risk of a ban.
    limits: () => ({
      length: MAX_TEXT_LENGTH,
      fileBytes: MAX_FILE_BYTES,
      buttons: false,
      pace,
      costlySends: true,
      progressGapMs: 0,
    }),
    measure: (markdown) => rendered(markdown).length,
    run: (signal) => account.run(signal),
    send: async ({ chat }, part, key) => {
      const { bot } = account;
      const tries = (failedTries.get(key) ?? 0) + 1;
      failedTries.delete(key);
      try {
        const id = await deliver(bot, library, chat, part);
        return { messageId: id || key, moment: { time: account.now() } };
      } catch (error) {
        const failure = !account.isLoggedIn ? 'sign-in' : tries < MAX_TRIES ? 'retry' : 'permanent';
        if (failure === 'retry') failedTries.set(key, tries);
        throw Object.assign(new SendError(failure, puppetFailed(error)), { mayHaveArrived: error instanceof TimedOut });
      }
    },
    download: async ({ ref }) => {
      try {
        return await withTimeout(FILE_WITHIN_MS, PUPPET, fileOf(account.bot, ref));
      } catch (error) {
        // After a restart the login is usually a moment away.
        if (!account.isLoggedIn) throw new SendError('retry', t('WeChat is not logged in.', '微信未登录。'));
        throw error instanceof SendError ? error : new SendError('retry', puppetFailed(error));
      }
    },
  };
}

/** A name followed by U+2005 is how WeChat writes a mention. */
function rendered(markdown: string): string {
  return toPlainMessage(markdown).replaceAll('\u2005', ' ');
}

/** Through the puppet, which takes a person's id or a room's alike. It shows an image inline, going by its name. */
function deliver({ puppet }: Bot, library: Library, chat: string, part: Part): Promise<string | undefined> {
  return part.kind === 'text'
    ? withTimeout(TEXT_WITHIN_MS, PUPPET, puppet.messageSendText(chat, rendered(part.markdown)))
    : withTimeout(FILE_WITHIN_MS, PUPPET, puppet.messageSendFile(chat, library.fileBox(part.name, part.data)));
}

async function fileOf(bot: Bot, id: string): Promise<Buffer> {
  const message = await bot.Message.find({ id });
  if (!message) {
    throw new SendError(
      'permanent',
      t('The puppet no longer has it. Send it again.', 'puppet 已找不到它，请重新发送。'),
    );
  }
  const file = await message.toFileBox();
  refuseIfOver(file.size, MAX_DOWNLOAD_BYTES);
  return readAtMost(MAX_DOWNLOAD_BYTES, await file.toStream());
}
