export type Language = 'en' | 'zh';

/**
 * Something a person reads, in both languages. The language is picked only when it is sent, so a missing translation is
 * a type error and a stored card suits any chat.
 */
export type Text = Readonly<Record<Language, string>>;

export function t(en: string, zh: string): Text {
  return { en, zh };
}

/** Builds a text from parts that are texts themselves. */
export function both(build: (language: Language) => string): Text {
  return { en: build('en'), zh: build('zh') };
}

/** For what needs no translation: a name, a path, a number. */
export function verbatim(value: string): Text {
  return { en: value, zh: value };
}

/** Joins the parts that are present. */
export function joined(parts: readonly (Text | false | undefined)[], separator = '\n'): Text {
  return both((language) => parts.flatMap((part) => (part ? [part[language]] : [])).join(separator));
}

/** Reads a tag such as `zh-hans` or `en_US.UTF-8`. */
export function languageOf(tag: string | undefined): Language {
  return /^zh/i.test(tag ?? '') ? 'zh' : 'en';
}

export function machineLanguage(env: Record<string, string | undefined>): Language {
  return languageOf(env.LC_ALL || env.LC_MESSAGES || env.LANG);
}
