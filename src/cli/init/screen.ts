// The prompts, in one language. Only this file knows the library that draws them.
import * as clack from '@clack/prompts';
import type { LoginScreen } from '../../channels/setup-contract.ts';
import { type Finding, printable } from '../../checks/finding.ts';
import { trimmed } from '../../config/fields.ts';
import type { Secrets } from '../../config/secrets.ts';
import { type Language, type Text, t } from '../../i18n/text.ts';
import { terminalScreen } from '../login.ts';

const INTERRUPTED = 130;
const STOPPED = t(
  'Stopped. What was done is saved: "nodgate init" carries on.',
  '已中止。完成的步骤都已保存，运行“nodgate init”可继续。',
);
const LOGS = { ok: 'success', note: 'info', warning: 'warn', fault: 'error' } as const;

export interface Choice<Value> {
  value: Value;
  label: Text;
}

/** Ctrl-C at any prompt ends the process: each step has saved its own work. */
export class Screen implements LoginScreen {
  constructor(
    public language: Language,
    private readonly secrets: Secrets,
  ) {}

  open(title: string): void {
    clack.intro(title);
  }

  close(text: Text): void {
    clack.outro(this.#printable(text));
  }

  say(text: Text): void {
    clack.log.message(this.#printable(text));
  }

  report({ level, text }: Finding): void {
    clack.log[LOGS[level]](this.#printable(text));
  }

  showCode(content: string, caption: Text): void {
    terminalScreen(this.language).showCode(content, caption);
  }

  async ask(question: Text, initialValue?: string): Promise<string> {
    return trimmed(this.#exitIfCancelled(await clack.text({ message: this.#printable(question), initialValue })) ?? '');
  }

  async askSecret(question: Text): Promise<string> {
    return trimmed(this.#exitIfCancelled(await clack.password({ message: this.#printable(question) })) ?? '');
  }

  async choose<Value extends string>(
    question: Text,
    choices: readonly (Choice<Value> | false)[],
    initialValue?: Value,
  ): Promise<Value> {
    const options = choices.flatMap((each) =>
      each ? [{ value: each.value, label: this.#printable(each.label) }] : [],
    );
    // The library's line of instructions exists only in English.
    const asked = clack.select<string>({
      message: this.#printable(question),
      options,
      initialValue,
      showInstructions: false,
    });
    return this.#exitIfCancelled(await asked) as Value;
  }

  async confirm(question: Text): Promise<boolean> {
    const [active, inactive] = [t('Yes', '是'), t('No', '否')].map((text) => text[this.language]);
    return this.#exitIfCancelled(await clack.confirm({ message: this.#printable(question), active, inactive }));
  }

  /** Spins while `work` lasts. Its signal aborts when Enter is pressed. */
  async withSpinner<Result>(text: Text, work: (enter: AbortSignal) => Promise<Result>): Promise<Result> {
    const enter = new AbortController();
    const onKey = (_: unknown, key?: { name?: string }): void => void (key?.name === 'return' && enter.abort());
    // At Ctrl-C the spinner ends the process itself with code 0, so the code is corrected here.
    const onExit = (code: number): void => {
      process.exitCode = code || INTERRUPTED;
    };
    const spinner = clack.spinner({ withGuide: false, cancelMessage: STOPPED[this.language] });
    process.on('exit', onExit);
    spinner.start(this.#printable(text));
    process.stdin.on('keypress', onKey);
    try {
      return await work(enter.signal);
    } finally {
      process.stdin.off('keypress', onKey);
      process.off('exit', onExit);
      spinner.clear();
    }
  }

  readonly interrupt = (): never => {
    clack.cancel(STOPPED[this.language]);
    process.exit(INTERRUPTED);
  };

  #printable(text: Text): string {
    return printable(text[this.language], this.secrets);
  }

  #exitIfCancelled<Value>(answer: Value): Exclude<Value, symbol> {
    return clack.isCancel(answer) ? this.interrupt() : (answer as Exclude<Value, symbol>);
  }
}
