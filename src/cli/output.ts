import type { Config } from '../config/schema.ts';
import type { ControlAnswer } from '../gateway/control.ts';
import { type Language, machineLanguage, type Text } from '../i18n/text.ts';

/** The config's language if it names one, else the machine's. */
export function languageIn(config: Config | undefined): Language {
  return !config || config.language === 'auto' ? machineLanguage(process.env) : config.language;
}

/** For a command that has not loaded the config, and must print even if the config is broken. */
export async function currentLanguage(): Promise<Language> {
  const [{ homePath }, { ConfigStore }] = await Promise.all([
    import('../config/home.ts'),
    import('../config/store.ts'),
  ]);
  try {
    return languageIn(new ConfigStore(homePath(process.env), process.env).current);
  } catch {
    return languageIn(undefined);
  }
}

export async function say(text: Text): Promise<void> {
  console.log(text[await currentLanguage()]);
}

export async function warn(text: Text): Promise<void> {
  console.error(text[await currentLanguage()]);
}

/** Returns the exit code. */
export async function printAnswer({ lines, exitCode }: ControlAnswer): Promise<number> {
  for (const line of lines) await (exitCode === 0 ? say : warn)(line);
  return exitCode;
}
