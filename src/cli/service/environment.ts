// A service starts with almost no environment. What it needs of the installing shell's is kept in three places:
// plain settings in its definition, what the config reads in `.env`, and what may hold a password in a private file.
import { rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { ConfigDocument } from '../../config/document.ts';
import { parseDotenv } from '../../config/dotenv.ts';
import { readText, replaceText } from '../../config/files.ts';
import { variablesOf, variablesUsed } from '../../config/load.ts';
import { Problem } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';

/** Node reads some of these before any code runs. */
const PLAIN =
  /^(PATH|HOME|SHELL|TZ|LANG|LANGUAGE|LC_(ALL|CTYPE|MESSAGES)|NODE_EXTRA_CA_CERTS|NODE_USE_SYSTEM_CA|SSL_CERT_(FILE|DIR))$/;
const PRIVATE =
  /^((https?|all|no)_proxy|(PIP|UV)_\w*(INDEX|CERT|HOST|CONFIG_FILE)\w*|npm_config_registry|XDG_CONFIG_HOME)$/i;

/** Otherwise glibc keeps what large files once needed: twice the memory, for good. It reads these before Node starts. */
export const ALLOCATOR = { MALLOC_MMAP_THRESHOLD_: '16384', MALLOC_ARENA_MAX: '1' };

function privatePath(home: string): string {
  return join(home, 'service-env.json');
}

function matching(env: NodeJS.ProcessEnv, names: RegExp): Record<string, string> {
  return Object.fromEntries([...variablesOf(env)].filter(([name]) => names.test(name)));
}

/** Saves the private part, and returns the plain one. */
export function saveEnvironment(home: string, env: NodeJS.ProcessEnv): Record<string, string> {
  replaceText(privatePath(home), `${JSON.stringify(matching(env, PRIVATE), null, 2)}\n`);
  return { HOME: homedir(), ...matching(env, PLAIN), NODGATE_HOME: home };
}

export function savedEnvironment(home: string): Record<string, string> {
  return z.record(z.string(), z.string()).parse(JSON.parse(readText(privatePath(home)) || '{}'));
}

export function removeEnvironment(home: string): void {
  rmSync(privatePath(home), { force: true });
}

function assignment(name: string, value: string): string {
  const line = [`'${value}'`, `"${value}"`, value]
    .map((written) => `${name}=${written}\n`)
    .find((each) => parseDotenv(each)[name] === value);
  if (line) return line;
  throw new Problem(
    t(
      `${name} has a line break or quotes that .env cannot hold. Write its value in config.json instead.`,
      `${name} 含有换行或引号，无法写入 .env。请改为把它的值直接写在 config.json 里。`,
    ),
  );
}

/** Adds to `.env` the variables that the config takes from this shell. Returns what to tell the person. */
export function saveConfigVariables(home: string, env: NodeJS.ProcessEnv): Text[] {
  const path = join(home, '.env');
  const text = readText(path);
  const inFile = variablesOf(parseDotenv(text));
  const used = variablesUsed(
    new ConfigDocument(readText(join(home, 'config.json'))),
    variablesOf(parseDotenv(text), env),
  );
  const fromShell = [...variablesOf(env)].filter(
    ([name]) => used.has(name) && !PLAIN.test(name) && !PRIVATE.test(name),
  );
  const missing = fromShell.filter(([name]) => !inFile.has(name));
  const notes = fromShell
    .filter(([name, value]) => inFile.has(name) && inFile.get(name) !== value)
    .map(([name]) =>
      t(
        `⚠️ ${name} differs between this shell and ${path}. The service uses the one in the file.`,
        `⚠️ ${name} 在当前终端和 ${path} 里的值不同，服务会使用文件里的值。`,
      ),
    );
  if (missing.length === 0) return notes;
  replaceText(path, text.replace(/[^\n]$/, '$&\n') + missing.map(([name, value]) => assignment(name, value)).join(''));
  const names = missing.map(([name]) => name);
  return [
    t(
      `Saved ${names.join(', ')} in ${path}, which only you can read.`,
      `已把 ${names.join('、')} 存入 ${path}，只有你能读取。`,
    ),
    ...notes,
  ];
}
