// What opens the console. Once the gateway stops, any program can take its port, and then hears what a tab sends and
// can read what the browser has stored. So a browser sends and stores only a pass, which dies with the listener.
import { createHmac } from 'node:crypto';
import { rmSync } from 'node:fs';
import { type Text, t } from '../../i18n/text.ts';
import { tokenIn } from '../../system/guard.ts';
import { consoleRunPath, consoleTokenPath } from './paths.ts';

export interface Access {
  /** Lasts until its file is deleted, which revokes the other two as well. For programs, never for a browser. */
  token: string;
  /** Held only in an open tab's memory, and never sent by it. With it the tab works out the next run's pass. */
  key: string;
  /** Good for this run only. */
  pass: string;
  /** Names this run of the listener. It is not secret, but cannot be known beforehand. */
  run: string;
}

/** The page does the same, in `page/kit/sign-in.ts`. */
const sign = (key: string, words: string): string => createHmac('sha256', key).update(words).digest('hex');

/** Makes the files that are missing. */
export function accessAt(home: string, address: string): Access {
  const [token, run] = [tokenIn(consoleTokenPath(home)), tokenIn(consoleRunPath(home))];
  // It depends on the address, so a program on the old port cannot relay a tab to a gateway that has had to move.
  const key = sign(token, `key ${address}`);
  return { token, key, run, pass: sign(key, `pass ${run}`) };
}

/** Call before listening. No earlier pass works afterwards. */
export function beginRun(home: string): void {
  rmSync(consoleRunPath(home), { force: true });
}

/** Shows a tab that this is its gateway, and gives nothing away to anyone else who asks. */
export function proofOf({ key, run }: Access, challenge: string): string {
  return sign(key, `proof ${run} ${challenge}`);
}

/** The address that signs a browser in. Show it only on a terminal. */
function signInLink(home: string, address: string): string {
  return `${address}#token=${accessAt(home, address).pass}`;
}

/** The line for a log or a pipe, which says how to get the token, and the one for a terminal, which has it. */
export function signInTexts(home: string, address: string): [open: Text, secret: Text] {
  const link = signInLink(home, address);
  return [
    t(
      `Console: ${address} (to sign in, run "nodgate status" in a terminal)`,
      `控制台：${address}（在终端运行“nodgate status”可获取登录地址）`,
    ),
    t(`Console: ${link}`, `控制台：${link}`),
  ];
}
