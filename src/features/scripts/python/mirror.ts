// uv reads none of pip's settings, and pip none of uv's. A mirror that is set for either is passed to both.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

function textOf(path: string | undefined): string {
  try {
    return path ? readFileSync(path, 'utf8') : '';
  } catch {
    return '';
  }
}

/** The `[global]` and `[install]` settings of pip's files. A later one wins. */
function pipSettings(texts: string[]): Map<string, string> {
  const sections = texts.flatMap((text) => text.replace(/\r?\n[ \t]+(?=\S)/g, ' ').split(/^(?=\[)/m));
  const lines = ['[global]', '[install]']
    .flatMap((name) => sections.filter((section) => section.startsWith(name)))
    .flatMap((section) => [...section.matchAll(/^([\w-]+)[ \t]*[=:](.*)$/gm)]);
  return new Map(lines.map(([, key = '', value = '']) => [key.replaceAll('_', '-'), value.trim()]));
}

/** The variables to add for an installer. They keep a mirror's password off the command line. */
export function mirrorVariables(
  configured: string | undefined,
  env: NodeJS.ProcessEnv,
  home: string,
): NodeJS.ProcessEnv {
  const settings = env.XDG_CONFIG_HOME || join(home, '.config');
  const pipFiles = [
    ...['/etc/xdg/pip/pip.conf', '/etc/pip.conf', join(home, '.pip/pip.conf')],
    ...[join(home, 'Library/Application Support/pip/pip.conf'), join(settings, 'pip/pip.conf'), env.PIP_CONFIG_FILE],
  ];
  const pip = pipSettings(env.PIP_CONFIG_FILE === '/dev/null' ? [] : pipFiles.map(textOf));
  const uvFiles = [env.UV_CONFIG_FILE, join(settings, 'uv/uv.toml'), '/etc/uv/uv.toml'];
  const uvHasItsOwn = uvFiles.some((path) => /^\s*(\[\[index\]\]|index-url)/m.test(textOf(path)));
  const named = configured || env.UV_DEFAULT_INDEX || env.UV_INDEX_URL || env.PIP_INDEX_URL;
  const index = named || (uvHasItsOwn ? undefined : pip.get('index-url'));
  const trusted = env.PIP_TRUSTED_HOST || pip.get('trusted-host');
  // pip ignores a mirror without TLS unless it is told to trust it.
  const plainHost = index?.startsWith('http://') && URL.canParse(index) ? new URL(index).host : undefined;
  const variables = {
    UV_DEFAULT_INDEX: index,
    PIP_INDEX_URL: index,
    UV_EXTRA_INDEX_URL: env.UV_EXTRA_INDEX_URL || env.PIP_EXTRA_INDEX_URL || pip.get('extra-index-url'),
    UV_INSECURE_HOST: env.UV_INSECURE_HOST || trusted,
    PIP_TRUSTED_HOST: [trusted, plainHost].filter(Boolean).join(' '),
    SSL_CERT_FILE: env.SSL_CERT_FILE || env.PIP_CERT || pip.get('cert'),
  };
  return Object.fromEntries(Object.entries(variables).filter(([, value]) => value));
}
