// The servers in a block that was copied from a README or from another client's config.
import { ConfigDocument } from '../../config/document.ts';
import { problemOf } from '../../config/faults.ts';
import { isSection } from '../../config/fields.ts';
import { valueAt } from '../../config/shape.ts';
import { Problem } from '../../i18n/problem.ts';
import { both, t } from '../../i18n/text.ts';

/** Where clients keep their servers. The last is a block of nothing but servers. */
const PLACES = [['mcpServers'], ['mcp', 'servers'], ['mcp', 'mcpServers'], ['servers'], []];

const NO_NAME = t(
  'This server has no name. Put it in { "name": … }, with a name of your choosing.',
  '这个服务器没有名称。请写成 { "名称": … }，名称可以自己取。',
);
const NO_SERVERS = t(
  'There is no server in this. Paste a block that begins with "mcpServers".',
  '其中没有服务器。请粘贴以 "mcpServers" 开头的配置。',
);

/** By name, and not yet validated. The outer braces may be missing, and a code fence may be around it. */
export function serversIn(pasted: string): [name: string, entry: unknown][] {
  const text = pasted.trim().replace(/^```\w*|```$/g, '');
  const document = new ConfigDocument(/^\s*"/.test(text) ? `{${text}\n}` : text);
  const faults = document.faults();
  if (faults.length > 0) {
    const { text: lines } = problemOf(faults);
    throw new Problem(
      both((language) => lines[language].replace(/^config\.json(, l| )/gm, language === 'en' ? 'L' : '')),
    );
  }
  const block = document.value();
  const servers = PLACES.map((path) => valueAt(block, path)).find(isSection) ?? {};
  if (['command', 'url', 'serverUrl'].some((key) => typeof servers[key] === 'string')) throw new Problem(NO_NAME);
  const entries = Object.entries(servers);
  if (entries.length === 0 || !entries.every(([, entry]) => isSection(entry))) throw new Problem(NO_SERVERS);
  return entries;
}
