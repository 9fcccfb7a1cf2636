// The long, secret-looking values in a text. A short or ordinary one is left, since masking it would garble other text. Pure.
import { looksGenerated, SECRET_NAME } from '../../config/secrets.ts';
import { MASK } from '../../i18n/mask.ts';

const MIN_LENGTH = 12;
const MAX_LENGTH = 4096;
const MAX_VALUES = 200;

/** `NAME=value`, `name: value` and `"name": "value"`. */
const SETTING = /(?<![\w.-])([\w.-]{1,100})["']?[ \t]{0,9}[=:][ \t]{0,9}(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"',]+))/g;
const LOGIN = /(?<=:\/\/)(?:[^\s/@:]{0,200}:([^\s/@]{1,400})|([\w-]{20,400}))(?=@)/g;
const TOKEN = /[\w+/~-]{20,}={0,2}/g;
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]*/g;
const PLACEHOLDER = /^[$<{%]|^(~|\.\.?)\/|your[_ -]|change[_ -]?(me|this|it)|example|placeholder|xxxx/i;
/** What a project publishes anyway, and its code may hold too. */
const PUBLIC_NAME = /PUBLIC|PUBLISHABLE|(^|_)(ID|URL|URI|HOST|PATH|DIR|FILE|NAME|VERSION|SHA)$/i;

function isSecretValue(name: string, value: string): boolean {
  if (value.length < MIN_LENGTH || value.length > MAX_LENGTH || PLACEHOLDER.test(value)) return false;
  const isPath = /^\/[\w.-]+\/[\w./-]*$/.test(value) && !looksGenerated(value);
  return SECRET_NAME.test(name) && !PUBLIC_NAME.test(name) && !isPath && !value.includes('://') && /[^a-z]/.test(value);
}

function isSecretLogin(password: string): boolean {
  return password.length >= 8 && /[^a-z]/.test(password) && !PLACEHOLDER.test(password);
}

/** Those of a secret file, in any of the usual formats. */
export function valuesIn(file: string): string[] {
  // A key inside JSON has its line ends escaped.
  const text = file.replaceAll('\\n', ' ').replace(CERTIFICATE, '');
  const settings = [...text.matchAll(SETTING)].map(([, name = '', ...values]) => ({ name, value: values.join('') }));
  const open = new Set(settings.filter(({ name }) => /PUBLI|(?<!KEY)_ID$/i.test(name)).map(({ value }) => value));
  const values = [
    ...settings.filter(({ name, value }) => isSecretValue(name, value)).map(({ value }) => value),
    ...[...text.matchAll(LOGIN)].map(([, password, token]) => password ?? token ?? '').filter(isSecretLogin),
    ...(text.match(TOKEN) ?? []).filter(
      (token) => token.length <= MAX_LENGTH && looksGenerated(token) && !open.has(token),
    ),
  ];
  return [...new Set(values)].slice(0, MAX_VALUES);
}

/** Those of the variables that commands are given, such as `GH_TOKEN`. */
export function valuesOf(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).flatMap(([name, value = '']) =>
    isSecretValue(name, value) && looksGenerated(value) ? value : [],
  );
}

const FLAG = /(--[\w-]{0,20}(?:password|passwd|token|secret|api-?key)=|\bBearer )[^\s"'$<]{6,400}/gi;

/** For what shows other programs' command lines and logs, where no file tells which words are secret. */
export function maskedByShape(text: string): string {
  return text
    .replace(FLAG, `$1${MASK}`)
    .replace(LOGIN, (login, password?: string) => (password ? login.slice(0, -password.length) : '') + MASK);
}
