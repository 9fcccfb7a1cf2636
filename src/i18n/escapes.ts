// A backslash is an escape in `a\_b` and part of a path in `D:\work\_old`. Writers and the parser share these rules.
// Stored messages hold the escapes that `plain` writes, so each of those must stay an escape.

/** Escapes any next character, on any line. It starts with a word joiner, which has no width and is not shown. */
export const SURE_ESCAPE = '\u2060\\';

/** A backslash before a mark, or before what could start a list, an address or a formula. */
const ESCAPE =
  /\\(?:[\\`*_[\]<>~|&#]|:(?=\/\/)|\$(?=\d))|\\(?<![a-z\d]\\)[-+=]|\\(?<=(?:(?<![a-z\d_])\d+|www)\\)[.)]/gi;

/** Paths in which every backslash could also be an escape. */
const PATH = new RegExp(
  [
    /(?<![\w\\])[a-z]:\\(?![\\`]|:\/\/)/, // C:\*
    /(?<![!-~])\.(?:\.\\(?!\\)|\\_|\\\*\.)/, // .\_build
    /%\w+%\\(?!\\)/, // %TEMP%\_old
    /(?<![^\s(“（：，])\\\\[a-z\d]\w[\w.-]*(?![\w.{-]|.*?\\\\)/, // \\server
    /\\(?<!\\\\)_[a-z\d]*_+[a-z\d]/, // pkg\__init__.py
    /\\\*\*[\\/]/, // src\**\*.ts
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);

/** Whether a line's backslashes are escapes. If one of them cannot be, they are all text. */
export function usesEscapes(line: string): boolean {
  return !line.replace(ESCAPE, '').includes('\\') && !PATH.test(line);
}
