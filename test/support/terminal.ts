// `nodgate` in a real terminal: a tmux server of the test's own, whose screen is read as a person would see it.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { onTestFailed, onTestFinished } from 'vitest';
import { shellWord } from '../../src/system/command-line.ts';
import { findProgram } from '../../src/system/programs.ts';
import { BIN } from './gateway.ts';
import { isAlive } from './processes.ts';
import { needs } from './programs.ts';
import { eventually, sleep } from './util.ts';

let opened = 0;

export async function inTerminal(context, machine, args, env = {}) {
  needs(context, findProgram(['tmux'], process.env), 'tmux');
  const socket = join(machine.root, `tmux-${++opened}`);
  const options = { cwd: machine.project, env: { ...machine.env, SHELL: '/bin/sh', ...env } };
  const tmux = async (...words) =>
    (await promisify(execFile)('tmux', ['-u', '-f', '/dev/null', '-S', socket, ...words], options)).stdout;
  const command = `trap : INT; ${[process.execPath, BIN, ...args].map(shellWord).join(' ')}; echo "[exit $?]"; read line`;
  await tmux('new-session', '-d', '-x', '80', '-y', '200', command);
  const shell = Number(await tmux('display-message', '-p', '#{pane_pid}'));
  // A gateway that was started here would go on writing to its home while that is removed.
  onTestFinished(async () => {
    if (isAlive(shell)) process.kill(-shell, 'SIGKILL');
    await tmux('kill-server').catch(() => {});
  });

  const terminal = {
    screen: '',
    /** Waits for a text, or a pattern whose match it returns. */
    sees: (wanted) =>
      eventually(`the terminal to show ${wanted}`, async () => {
        await sleep(30);
        terminal.screen = (await tmux('capture-pane', '-p', '-J', '-S', '-')).replace(/ +$/gm, '').trimEnd();
        return typeof wanted === 'string' ? terminal.screen.includes(wanted) : wanted.exec(terminal.screen);
      }),
    press: (...keys) => tmux('send-keys', ...keys),
    /** Waits for an open prompt, and returns it with its choices. */
    asks: async (question) => (await terminal.sees(new RegExp(`◆ .*${question}[^◇]*└`)))[0],
    async type(question, text) {
      await terminal.asks(question);
      if (text) await terminal.press('-l', text);
      await terminal.press('Enter');
    },
    async pick(question, label) {
      const choices = (await terminal.asks(question)).match(/[●○] [^●○\n]*/g);
      const wanted = choices.findIndex((choice) => choice.includes(label));
      if (wanted < 0) throw new Error(`No ${label} among ${choices}`);
      const steps = wanted - choices.findIndex((choice) => choice.startsWith('●'));
      await terminal.press(...Array(Math.abs(steps)).fill(steps > 0 ? 'Down' : 'Up'), 'Enter');
    },
  };
  onTestFailed(() => console.error(terminal.screen));
  onTestFinished(() => void (process.env.SHOW_SCREENS && console.log(terminal.screen)));
  return terminal;
}
