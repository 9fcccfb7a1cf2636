import { clipped } from '../i18n/format.ts';
import { code } from '../i18n/markdown.ts';
import { type Text, t } from '../i18n/text.ts';
import { tildePath } from '../system/paths.ts';
import { MAX_LINKS_FOLLOWED } from './address-sources.ts';
import type { Risk, RiskKind } from './risks.ts';

const REASONS: Record<RiskKind, (path: string) => Text> = {
  read: () => t('it only reads', '只是读取'),
  machine: () => t('it would show a guest things about this computer', '会让访客看到这台电脑的信息'),
  write: () => t('it changes a file', '会修改文件'),
  command: () => t('not a known read-only command', '不是已知的只读命令'),
  background: () => t('it keeps running in the background', '会在后台持续运行'),
  external: () =>
    t('it is not built in, so Nodgate cannot tell what it does', '这不是内置工具，Nodgate 无法判断它会做什么'),
  delegate: () => t('it starts subtasks', '会启动子任务'),
  halt: () => t('it stops a process', '会停止一个进程'),
  'halt-other': () => t('it stops a job that another session began', '会停止另一个会话启动的后台作业'),
  script: () => t('it runs a script in the sandbox', '会在沙箱中运行脚本'),
  'script-network': () => t('the script can use the network', '脚本可以访问网络'),
  control: () => t('it acts on this computer in your name', '会以你的身份操作这台电脑'),
  install: () => t('it installs packages', '会安装软件包'),
  consent: () => t('another program is waiting for your decision', '另一个程序在等你决定'),
  'private-address': (url) => t(`${url} is on this computer or a private network`, `${url} 位于本机或内网`),
  'gateway-port': (url) => t(`${url} is Nodgate itself`, `${url} 是 Nodgate 自己的地址`),
  'made-up-address': () =>
    t(
      'you did not give this address, and an address can carry out what the agent has read',
      '这个网址不是你给出的，而网址可以把助手读到的内容带出去',
    ),
  'link-over-limit': () =>
    t(
      `this task has already followed ${MAX_LINKS_FOLLOWED} links unasked`,
      `这个任务已经自行打开了 ${MAX_LINKS_FOLLOWED} 个链接`,
    ),
  plan: () => t('it ends plan mode', '会结束计划模式'),
  settings: () => t('it changes the settings of this session', '会更改本会话的设置'),
  send: () => t('it sends a message outside this chat', '会向本对话之外发送消息'),
  save: () => t('it changes what is kept after this session', '会改动本会话之后仍保留的内容'),
  automate: () => t('it lets the agent work while nobody watches', '会让助手在无人值守时执行任务'),
  question: () => t('it needs your answer', '需要你的回答'),
  'show-secret': () =>
    t("the project's commands could then read a secret, unasked", '此后该项目的命令无需询问就能读取这份机密'),
  'full-access': () => t('the agent asks to run it outside the sandbox', '助手请求在沙箱之外运行'),
  widen: () => t('it opens another folder to the agent', '会向助手开放新的文件夹'),
  'read-outside': (path) =>
    t(`it reads ${path}, outside the session's folders`, `要读取 ${path}，不在本会话的文件夹内`),
  'write-outside': (path) =>
    t(`it changes ${path}, outside the session's folders`, `要修改 ${path}，不在本会话的文件夹内`),
  'runs-later': (path) => t(`it changes ${path}, which can run by itself later`, `要修改 ${path}，它以后可能自动运行`),
  'near-protected': (path) =>
    t(
      `it puts files into ${path}, where they could replace protected ones`,
      `要往 ${path} 里放文件，可能覆盖其中受保护的内容`,
    ),
  credentials: (path) => t(`it reads ${path}, which holds credentials`, `要读取 ${path}，其中含有凭据`),
  'secret-write': (path) => t(`it changes ${path}, which holds credentials`, `要修改 ${path}，其中含有凭据`),
  protected: (path) => t(`${path} is protected, or holds something that is`, `${path} 受保护，或包含受保护的内容`),
  'read-only': (path) => t(`${path} is read-only in this session`, `${path} 在本会话中是只读的`),
  'gateway-home': (path) =>
    t(`reading ${path} would reach Nodgate's own data`, `读取 ${path} 会涉及 Nodgate 自身的数据`),
};

/** Why a call asks or is refused, as a clause of Markdown. */
export function reasonFor({ kind, path, url, redirect, namesOnly, maybe, isWatch, fullAccess }: Risk): Text {
  const shown = code(url === undefined ? tildePath(path ?? '') : clipped(url, 200));
  if (fullAccess?.unconfined)
    return t(
      'the engine runs it outside the sandbox, so trust does not cover it',
      '引擎会在沙箱之外运行它，因此不在信任范围内',
    );
  if (fullAccess && !fullAccess.sandboxWorks)
    return t('the sandbox does not work here; /trust says why', '这台电脑的沙箱不可用，原因见 /trust');
  if (fullAccess && path) return t(`the sandbox keeps it from ${shown}`, `沙箱不允许它访问 ${shown}`);
  if (fullAccess?.needs.length) {
    const names = fullAccess.needs.slice(0, 4).map(code);
    return t(`${names.join(', ')} cannot work in the sandbox`, `${names.join('、')} 无法在沙箱中运行`);
  }
  if (kind === 'write' && redirect) return t(`it writes to ${shown}`, `会写入 ${shown}`);
  if (kind === 'credentials' && namesOnly) {
    return t(`it lists what is in ${shown}, private folders included`, `会列出 ${shown} 里的内容，包括私密文件夹`);
  }
  if (isWatch) return t('it repeats this check while nobody watches', '会在无人值守时反复执行这项检查');
  if (maybe)
    return t(
      `it may show a secret file of ${shown}, which is too big to check`,
      `可能显示 ${shown} 里的机密文件，而它太大，无法逐一检查`,
    );
  return REASONS[kind](shown);
}
