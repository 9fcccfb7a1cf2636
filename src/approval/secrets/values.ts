// Finds the long, secret-looking values in a text. Short or ordinary ones are ignored, since masking them would garble
// other text. Pure.
import { looksGenerated } from '../../config/secrets.ts';
import { MASK } from '../../i18n/mask.ts';

const MIN_LENGTH = 12;
const MAX_LENGTH = 4096;
const MAX_VALUES = 200;

/** `NAME=value`, `name: value` and `"name": "value"`. A value without quotes runs to the end of its line, or a comment. */
const SETTING =
  /(?<![\w.-])([\w.-]{1,100})["']?[ \t]{0,9}[=:][ \t]{0,9}(?:"([^"\n]*)"|'([^'\n]*)'|(?!\/\/|[{[]\s*["{])(\S+(?: [^\s#]+)*))/g;
const LOGIN = /(?<=:\/\/)(?:[^\s/@:]{0,200}:([^\s/@]{1,400})|([\w-]{20,400}))(?=@)/g;
const TOKEN = /[\w+/~-]{20,}={0,2}/g;
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]*/g;
/** A variable, a path, a switch, or what a template leaves to be filled in. */
const NOT_A_SECRET =
  /^\$[({]|^\$\w+$|^(<|\{\{|%\w+%)|^(~|\.\.?)\/|^(true|false|null)$|your[_ -]|change[_ -]?(me|this|it)|example|placeholder|xxxx/i;
/** Only the last word counts: `TOKEN_HEADER` and `AUTH_USER_MODEL` are no secrets. */
const PASSWORD_NAME = /(password|passwd|passphrase|secret|(^|[_.-])(pass|pwd))\d*$/i;
const KEY_NAME = /(key|key[_-](base|data)|token|salt|(^|_)auth)\d*$/i;
/** Names of values that a project publishes anyway, and that may also appear in its code. */
const PUBLIC_NAME = /PUBLI(C|SHABLE)|(?<!KEY)_ID$/i;

interface NamedValue {
  name: string;
  value: string;
}

function namedValuesIn(text: string): NamedValue[] {
  return [...text.matchAll(SETTING)].map(([, name = '', ...values]) => ({ name, value: values.join('') }));
}

function isSecret({ name, value }: NamedValue): boolean {
  if (value.length < 6 || NOT_A_SECRET.test(value) || PUBLIC_NAME.test(name) || value.includes('://')) return false;
  // A name that ends in KEY does not always hold a secret, as in `SORT_KEY=created_at`.
  return PASSWORD_NAME.test(name) || (KEY_NAME.test(name) && (/\d/.test(value) || /_auth/i.test(name)));
}

function loginsIn(text: string): string[] {
  return [...text.matchAll(LOGIN)].flatMap(([, password, user = '']) => password ?? (looksGenerated(user) ? user : []));
}

export function hasSecretSetting(text: string): boolean {
  return namedValuesIn(text).some(isSecret);
}

/** Whether it holds an address with a password or a token in it. */
export function hasLogin(text: string): boolean {
  return loginsIn(text).some((login) => !NOT_A_SECRET.test(login));
}

/** The secret values in the text of a secret file, in any of the usual formats. */
export function valuesIn(file: string): string[] {
  // A key inside JSON has its line ends escaped.
  const text = file.replaceAll('\\n', ' ').replace(CERTIFICATE, '');
  const settings = namedValuesIn(text);
  const publicValues = new Set(settings.filter(({ name }) => PUBLIC_NAME.test(name)).map(({ value }) => value));
  const isLong = (value: string): boolean => value.length >= MIN_LENGTH;
  const values = [
    ...settings
      .filter(isSecret)
      .map(({ value }) => value)
      .filter(isLong),
    ...loginsIn(text).filter((login) => !NOT_A_SECRET.test(login) && (isLong(login) || /[^a-z]/.test(login))),
    ...(text.match(TOKEN) ?? []).filter((token) => looksGenerated(token) && !publicValues.has(token)),
  ];
  return [...new Set(values)].filter(({ length }) => length <= MAX_LENGTH).slice(0, MAX_VALUES);
}

/** The secret values in a command's environment, such as that of `GH_TOKEN`. */
export function valuesOf(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).flatMap(([name, value = '']) =>
    isSecret({ name, value }) && looksGenerated(value) ? value : [],
  );
}

const FLAG = /(--[\w-]{0,20}(?:password|passwd|token|secret|api-?key)=|\bBearer )[^\s"'$<]{6,400}/gi;

/**
 * Masks passwords by their form. Use it for other programs' command lines and logs, whose secrets are in no known file.
 */
export function maskedByShape(text: string): string {
  return text
    .replace(FLAG, `$1${MASK}`)
    .replace(LOGIN, (login, password?: string) =>
      password ? login.slice(0, -password.length) + MASK : looksGenerated(login) ? MASK : login,
    );
}
