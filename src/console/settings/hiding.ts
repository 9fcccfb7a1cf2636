// Finds the secrets in a setting by its place and form, so that even one too short for the gateway's mask is never shown.
import { REFERENCE } from '../../config/load.ts';
import { looksGenerated, PLAIN_HEADER, secretsInArgument, secretsInVariable } from '../../config/secrets.ts';
import { type Path, secrecyAt } from '../../config/shape.ts';
import { MASK } from '../../i18n/mask.ts';

type Replace = (secret: string) => string;

/** Whether it holds nothing but `${…}`, after a scheme such as Bearer. */
export function isReference(text: string): boolean {
  const rest = text.replace(REFERENCE, (whole, isEscaped: string) => (isEscaped ? whole : ''));
  return rest !== text && /^((Bearer|Basic|Token) )?[\s:]*$/i.test(rest);
}

/** The login, each parameter's value, and each generated part of the path. */
function inAddress(address: string, replace: Replace): string {
  const [, scheme = '', login, host = '', path = '', query = ''] =
    /^(.*?:\/\/)?(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(.*)$/s.exec(address) ?? [];
  return [
    scheme,
    login === undefined ? '' : `${replace(login)}@`,
    host,
    path.replace(/[^/]+/g, (part) => (looksGenerated(part) ? replace(part) : part)),
    query.replace(/(?<=[?&#])([^=&#]*=)?([^&#]+)/g, (_, name = '', value: string) => name + replace(value)),
  ].join('');
}

const isVariable = (path: Path): boolean => path.at(-2) === 'env';
const isArgument = (path: Path): boolean => path.at(-2) === 'args';

const isHeader = (path: Path): boolean => path.at(-2) === 'headers';

/** Passes each secret in the text at `path` through `replace`. For an argument, `previous` is the one before it. */
export function replaceSecrets(text: string, path: Path, replace: Replace, previous?: string): string {
  const name = String(path.at(-1));
  if (isHeader(path)) return PLAIN_HEADER.test(name) ? text : replace(text);
  const secrecy = secrecyAt(path);
  if (secrecy) return secrecy === 'address' ? inAddress(text, replace) : replace(text);
  if (!isVariable(path) && !isArgument(path)) return text;
  if (text.includes('://')) return inAddress(text, replace);
  const secrets = isVariable(path) ? secretsInVariable(name, text) : secretsInArgument(text, previous);
  // The secret is the value, which ends the text.
  const [secret] = secrets;
  return secret && text.endsWith(secret) ? text.slice(0, -secret.length) + replace(secret) : text;
}

/** The text as a form shows it. Any variable may be a secret, whatever its name. A `${…}` is none. */
export function hidden(text: string, path: Path, previous?: string): string {
  const hide: Replace = (secret) => (isReference(secret) ? secret : MASK);
  return isVariable(path) ? hide(text) : replaceSecrets(text, path, hide, previous);
}
