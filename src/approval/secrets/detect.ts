// Detects secret files: some by their name alone, and some by their name and the start of their content.
import { closeSync, constants, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { basename, sep } from 'node:path';
import { possibleTexts } from '../../system/possible-texts.ts';
import { hasLogin, hasSecretSetting } from './values.ts';

/**
 * What a file's name says. `secret`: it is secret whatever it holds. `likely`: a usual place for a secret, so its
 * content decides. `possible`: it is secret only if it is a key file.
 */
export type NameKind = 'secret' | 'likely' | 'possible';

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'));

const GIT_CONFIG = `${sep}.git${sep}config`;
/** What editors and file managers put around the name of a copy. */
const COPY = /^#|#$|~$|\.(bak|backup|old|orig|save)$/g;
const TEMPLATE = /(^|[._-])(examples?|samples?|templates?|tmpl|tpl|dist|defaults|schema)([._-]|$)|\.(d\.ts|md)$/;

const KEY_STORE = /\.(p8|p12|pfx|jks|keystore|ppk|kdbx)$/;
const SECRET_NAME = anyOf(
  /^\.env([^a-z]|$)|\.env$|^\.dev\.vars(\.|$)|^\.secrets?$/,
  /^(ssh_host_\w+_key|id_(rsa|dsa|ecdsa|ed25519)[\w-]*)$/,
  /^[._]netrc$|^\.(git-credentials|pgpass|htpasswd|vault-token|s3cfg|ossutilconfig|credentials\.json)$/,
  /^(client_secret.*|application_default_credentials)\.json$|(credentials|access_?keys?|secret_?key)[^.]*\.csv$/,
  /^rootkey\.csv$|\.tfstate$|^kubeconfig$|\.kubeconfig$/,
);
const LIKELY_NAME = anyOf(
  /^\.(npmrc|yarnrc(\.yml)?|pypirc|envrc(\..*)?|flaskenv|my\.cnf|dockercfg|boto)$|\.(pem|key|crt|cer|tfvars)$/,
  /(^|\.)env([._-](local|dev\w*|prod\w*|stag\w*|test))*$|^credentials$/,
  /^\.?(secrets?|credentials?|auth|token|service[_-]?account)([._-][\w.-]*)?\.(json|ya?ml|toml|ini|properties|conf|txt)$/,
);
const LIKELY_PATH = /[/\\]\.(git[/\\]config|kube[/\\]config|docker[/\\]config\.json)$/;
/** Code, documents and media, which are most of a project and are never a key. */
const NEVER_A_KEY = anyOf(
  /\.([cm]?[jt]sx?|vue|svelte|py[ci]?|rb|go|rs|java|kt|swift|c|h|[ch]pp|cc|cs|php|sh|sql|lua|dart|s?css|less|html?|xml|map)$/,
  /\.(mdx?|rst|csv|tsv|jsonl|log|lock|ya?ml|toml|pdf|docx?|xlsx?|pptx?|png|jpe?g|gif|webp|svg|ico|heic|mp[34]|mov|wav)$/,
  /\.(woff2?|[ot]tf|zip|gz|jar|class|o|a|so|wasm|npy|parquet)$/,
);

/** Published packages hold none of the owner's secrets, and have too many files to check. */
export const DEPENDENCIES = new Set(['node_modules', 'site-packages', '__pycache__']);
const IN_DEPENDENCY = new RegExp(`[/\\\\](${[...DEPENDENCIES].join('|')})[/\\\\]`);
const IN_TRANSLATIONS = /[/\\](locales?|i18n|l10n|langs?|translations|messages)[/\\]/i;

const HEAD_BYTES = { likely: 64 * 1024, possible: 1024 };
const KEY_FILE = anyOf(
  /^\s*(-----BEGIN [A-Z ]*PRIVATE KEY|PuTTY-User-Key-File|AGE-SECRET-KEY-)/,
  /"private_key": ?"-----BEGIN|"type": ?"authorized_user"/,
);
const BARE_KEY = /^[\w+/=-]{32,}\s*$/;

export function nameKindOf(path: string): NameKind | undefined {
  const name = basename(path).toLowerCase().replace(COPY, '');
  if (KEY_STORE.test(name) || (SECRET_NAME.test(name) && !TEMPLATE.test(name))) return 'secret';
  if (IN_DEPENDENCY.test(path)) return undefined;
  // A name that looks like a template is still `possible`, because `example.com.key` is a real key.
  if (LIKELY_PATH.test(path) || (LIKELY_NAME.test(name) && !TEMPLATE.test(name) && !IN_TRANSLATIONS.test(path)))
    return 'likely';
  return NEVER_A_KEY.test(name) ? undefined : 'possible';
}

/** For a file of the kind `likely`: an `.npmrc` with only a registry, or a `.pem` with only a certificate, is not secret. */
export function holdsSecret(path: string, text: string): boolean {
  if (hasLogin(text)) return true;
  // Its `signingkey` is only the name of a key.
  if (path.endsWith(GIT_CONFIG)) return /authorization:/i.test(text);
  return text.includes('PRIVATE KEY') || KEY_FILE.test(text) || BARE_KEY.test(text) || hasSecretSetting(text);
}

/**
 * The start of a regular file, once for each encoding that it may have (Windows tools often write UTF-16). Empty for
 * anything but a regular file. Pass a path that is not valid UTF-8 as a Buffer.
 */
export function headTexts(path: string | Buffer, bytes: number): string[] {
  try {
    // Merely opening a device or a pipe can have an effect.
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return [];
    const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      const buffer = Buffer.allocUnsafe(Math.min(bytes, fstatSync(file).size));
      return possibleTexts(buffer.subarray(0, readSync(file, buffer)));
    } finally {
      closeSync(file);
    }
  } catch {
    return [];
  }
}

export function isSecretFile(path: string | Buffer): boolean {
  const kind = nameKindOf(path.toString());
  if (!kind) return false;
  return headTexts(path, kind === 'secret' ? 0 : HEAD_BYTES[kind]).some((head) =>
    isSecretHead(path.toString(), kind, head),
  );
}

/** The same for a stored version of a file. */
export function isSecretContent(path: string, content: Buffer): boolean {
  const kind = nameKindOf(path);
  return !!kind && possibleTexts(content.subarray(0, HEAD_BYTES.likely)).some((head) => isSecretHead(path, kind, head));
}

function isSecretHead(path: string, kind: NameKind, head: string): boolean {
  return kind === 'secret' || (kind === 'likely' ? holdsSecret(path, head) : KEY_FILE.test(head));
}
