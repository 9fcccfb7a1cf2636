import type { Config } from '../config/schema.ts';
import type { ControlAnswer } from '../gateway/control.ts';
import { type Language, machineLanguage, type Text } from '../i18n/text.ts';

/** The config's language if it names one, else the machine's. */
export function languageHere(config?: Config): Language {
  return !config || config.language === 'auto' ? machineLanguage(process.env) : config.language;
}

export function say(text: Text, language = languageHere()): void {
  console.log(text[language]);
}

export function warn(text: Text, language = languageHere()): void {
  console.error(text[language]);
}

/** Returns the exit code. */
export function printAnswer({ lines, exitCode }: ControlAnswer): number {
  for (const line of lines) (exitCode === 0 ? say : warn)(line);
  return exitCode;
}
