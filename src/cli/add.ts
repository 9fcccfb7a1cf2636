import { parseArgs } from 'node:util';
import { openHome } from '../config/home.ts';
import { ADDONS } from '../config/schema/addons.ts';
import { Problem } from '../i18n/problem.ts';
import { both, joined, type Text, t } from '../i18n/text.ts';
import { installAddon } from '../system/addons.ts';
import { tildePath } from '../system/paths.ts';
import { say, warn } from './output.ts';

/** A name in the registry, perhaps with a version. The config names the same package, so a path or URL will not do. */
const PACKAGE = /^(?<name>(?:@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*)(?:@[\w^~][\w.+-]*)?$/;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

function withUsage(fault: Text): Problem {
  const forms = Object.entries(ADDONS).map(([name, { extra }]) =>
    both((language) => `  nodgate add ${name}${extra ? ` [${extra[language]}]` : ''}`),
  );
  return new Problem(joined([fault, ...forms]));
}

function packageName(extra: string): string {
  const name = PACKAGE.exec(extra)?.groups?.name;
  if (name) return name;
  throw new Problem(
    t(
      `"${extra}" is not the name of an npm package. Give name, or name@version.`,
      `“${extra}”不是 npm 包名。请写成 名称 或 名称@版本。`,
    ),
  );
}

export async function add(args: string[]): Promise<number> {
  const [name, extra, ...rest] = parseArgs({ args, allowPositionals: true }).positionals;
  if (name === undefined) throw withUsage(t('Name an add-on:', '请指定要安装的附加组件：'));
  const addon = Object.hasOwn(ADDONS, name) ? ADDONS[name] : undefined;
  if (!addon) throw withUsage(t(`There is no add-on "${name}". Try:`, `没有“${name}”这个附加组件。可用的有：`));
  if (rest.length > 0 || (extra !== undefined && !addon.extra)) {
    throw withUsage(t('That is too many arguments. Try:', '参数太多了。用法：'));
  }
  const extraName = extra === undefined ? undefined : packageName(extra);
  const home = openHome(process.env);

  if (addon.warning) await warn(addon.warning);
  await say(t(`Installing ${name} with npm…`, `正在用 npm 安装 ${name}…`));
  const stop = new AbortController();
  for (const signal of SIGNALS) process.once(signal, () => stop.abort());
  const folder = await installAddon({
    home,
    name,
    packages: addon.packages,
    scripted: addon.scripted,
    extra,
    env: process.env,
    signal: stop.signal,
    onOutput: (chunk) => void process.stderr.write(chunk),
  });
  const where = tildePath(folder);
  await say(joined([t(`Installed in ${where}.`, `已安装到 ${where}。`), addon.next(extraName)]));
  return 0;
}
