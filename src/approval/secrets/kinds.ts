// Which files are secret: some by their name alone, and some by their name and what they begin with.
import { closeSync, constants, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { basename, sep } from 'node:path';
import { looksGenerated } from '../../config/secrets.ts';

/** `named`: secret whatever it holds. `usual`: a usual place for a secret. `plain`: a key could be saved under such a name. */
export type Kind = 'named' | 'usual' | 'plain';

const TEMPLATE = /(^|[._-])(examples?|samples?|templates?|tmpl|tpl|dist|defaults|schema)([._-]|$)/;
const DESCRIPTION = /\.(d\.ts|md)$/;
const GIT_CONFIG = `${sep}.git${sep}config`;
/** A translation is often called so too. */
const ALSO_A_TOPIC = /^(auth|token)\b/i;
const BACKUP_ENDING = /(~|\.(bak|backup|old|orig|save))$/;

const NAMED = [
  /^\.env([._-]|$)|\.env$|^\.dev\.vars(\.|$)|^\.secrets?$/,
  /^(ssh_host_\w+_key|id_(rsa|dsa|ecdsa|ed25519)[\w-]*)$|\.(p8|p12|pfx|jks|keystore|ppk|kdbx)$/,
  /^[._]netrc$|^\.(git-credentials|pgpass|htpasswd|vault-token|s3cfg|ossutilconfig|credentials\.json)$/,
  /^(client_secret.*|application_default_credentials)\.json$|(credentials|access_?keys?|secret_?key)[^.]*\.csv$|^rootkey\.csv$/,
  /\.tfstate$|^kubeconfig$|\.kubeconfig$/,
];
const USUAL = [
  /^\.(npmrc|yarnrc(\.yml)?|pypirc|envrc|my\.cnf|dockercfg|boto)$|\.(pem|key|tfvars)$/,
  /^\.?(secrets?|credentials?|auth|token|service[_-]?account)([._-][\w.-]*)?\.(json|ya?ml|toml|ini|properties|conf|txt)$|^credentials$/,
];
const PLAIN = /^\.?[^.]+$|\.json$|(key|priv|secret)[^.]*\.(txt|asc)$/;

/** What other people publish holds no secret of the owner's, and is too much to look into. */
export const DEPENDENCIES = new Set(['node_modules', 'site-packages', '__pycache__']);

const HEAD_BYTES = { usual: 64 * 1024, plain: 1024 };
const KEY_FILE =
  /^\s*(-----BEGIN [A-Z ]*PRIVATE KEY|PuTTY-User-Key-File|AGE-SECRET-KEY-)|"private_key": ?"-----BEGIN|"type": ?"authorized_user"/;
/** A setting with a secret's name whose value is no variable or placeholder. */
const SECRET_SETTING =
  /(token|_auth|secret|passw(or)?d|_pass|key)\w{0,20}["']?[ \t]{0,9}[=:][ \t]{0,9}["']?(?![$<{%]|true|false|null)[^\s"']{6}/i;
const ADDRESS_WITH_SECRET = /:\/\/([^\s/@:]{0,200}:(?!\$)[^\s/@]{1,400}|[\w-]{20,400})@/;
const BARE_KEY = /^[\w+/=-]{32,}\s*$/;

export function kindOf(path: string): Kind | undefined {
  if (path.endsWith(GIT_CONFIG)) return 'usual';
  const name = basename(path).toLowerCase().replace(BACKUP_ENDING, '');
  const isPublished = (): boolean => path.split(sep).some((folder) => DEPENDENCIES.has(folder));
  const isTemplate = TEMPLATE.test(name) || DESCRIPTION.test(name);
  if (!isTemplate && NAMED.some((pattern) => pattern.test(name))) return 'named';
  const isUsual = USUAL.some((pattern) => pattern.test(name));
  if (!(isUsual || PLAIN.test(name)) || isPublished()) return undefined;
  // `example.com.key` is no template.
  return isUsual && !isTemplate ? 'usual' : 'plain';
}

/** For a file of the kind `usual`: an `.npmrc` with only a registry, or a `.pem` with only a certificate, is not secret. */
export function holdsSecret(path: string, text: string): boolean {
  if (path.endsWith(GIT_CONFIG)) return ADDRESS_WITH_SECRET.test(text) || /authorization:/i.test(text);
  if (ALSO_A_TOPIC.test(basename(path)) && !looksGenerated(text)) return false;
  return (
    text.includes('PRIVATE KEY') ||
    [KEY_FILE, SECRET_SETTING, ADDRESS_WITH_SECRET, BARE_KEY].some((sign) => sign.test(text))
  );
}

/** The start of a regular file, and nothing for anything else. Only a path's bytes can name one that is not UTF-8. */
export function headOf(path: string | Buffer, bytes: number): string | undefined {
  try {
    // Merely opening a device or a pipe can have an effect.
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
    const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      const buffer = Buffer.allocUnsafe(Math.min(bytes, fstatSync(file).size));
      const head = buffer.subarray(0, readSync(file, buffer));
      // PowerShell saves text as UTF-16.
      return new TextDecoder(head[0] === 0xff && head[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(head);
    } finally {
      closeSync(file);
    }
  } catch {
    return undefined;
  }
}

export function isSecretFile(path: string | Buffer): boolean {
  const kind = kindOf(path.toString());
  if (!kind) return false;
  const head = headOf(path, kind === 'named' ? 0 : HEAD_BYTES[kind]);
  if (head === undefined) return false;
  return kind === 'named' || (kind === 'usual' ? holdsSecret(path.toString(), head) : KEY_FILE.test(head));
}
