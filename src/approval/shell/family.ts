// A command's family is the part of it that an Allow button can grant for the session, such as `npm test`.
import { basename } from 'node:path';
import { names } from './names.ts';
import { PROGRAMS } from './programs/list.ts';
import { toolBehindRunner } from './programs/runners.ts';
import { isKnown } from './words/pattern.ts';

const HAS_SUBCOMMANDS = names(`
  git gh glab hg svn npm pnpm yarn bun pip pip3 pipx uv poetry pdm conda mamba cargo rustup go dotnet swift flutter
  mvn mvnw gradle gradlew make just task rake bundle gem composer mix docker docker-compose podman kubectl helm
  terraform tofu aws gcloud az systemctl launchctl apt apt-get dnf yum brew snap pm2 nodgate`);

/** These do one job, whatever their arguments. For any other program, allowing `x status` must not allow `x stop`. */
const SINGLE_PURPOSE = names(`
  mkdir touch pytest mypy pyright ruff black isort flake8 pylint tsc eslint prettier biome vitest jest mocha vite
  webpack gcc g++ cc clang clang++ rustc rustfmt gofmt javac ctest ninja rspec rubocop phpunit shellcheck
  pdflatex xelatex ffprobe`);

/** What fits on a button. */
const MAX_EXACT_LENGTH = 32;

/** Subcommands that only group others, so the next word is part of the name: `npm run build`. */
const GROUPS = names(`run run-script compose container image volume network system stash remote worktree pr issue repo
  release workflow pip mod`);

/** Subcommands that destroy something, or run whatever they are given. */
const RISKY_SUBCOMMANDS = names(`
  exec x dlx eval shell tool create init api config alias submodule bisect rebase filter-branch difftool mergetool grep
  rm rmi remove uninstall purge autoremove prune delete destroy drop clear clean reset restore checkout switch branch
  push publish unpublish apply kill stop down disable mask reboot poweroff halt gc reflog update-ref`);

/** Here `run` takes any program or image, not one of the project's own scripts. */
const RUNS_ANYTHING = names('uv poetry pdm pipx conda mamba rustup go docker docker-compose podman kubectl');

/** Programs that get no family, besides most of those in `PROGRAMS` (shells, wrappers, what changes files). */
const NEVER_OFFERED = new RegExp(
  `^(${`python pypy node nodejs deno tsx ts-node ruby irb perl php lua luajit Rscript R julia java osascript pwsh
  powershell cmd fish csh tcsh expect tclsh sqlite psql mysql mongosh redis-cli gdb vi vim nvim emacs ed ex less man
  source \\. export set alias bunx pnpx uvx ssh scp sftp rsync nc ncat socat curl wget tmux screen script parallel
  pkexec runuser run0 gtimeout ltrace chrt unbuffer xvfb-run cross-env dotenv direnv nodemon entr fd
  chroot nsenter unshare systemd-run at crontab kill pkill killall shutdown reboot halt poweroff mkfs.* fdisk parted
  wipefs diskutil mount umount iptables nft ufw passwd userdel usermod dropdb tar zip patch open xdg-open aws gcloud az`
    .split(/\s+/)
    .join('|')})[\\d.]*(\\.exe)?$`,
  'i',
);

/** The words that name the command, or all of it for an unknown program. `undefined` if it is too risky to grant. */
export function familyOf(words: string[]): string | undefined {
  const [path = ''] = words;
  const name = basename(path).toLowerCase();
  if (!words.every(isKnown) || !/^[\w./+-]+$/.test(path)) return undefined;
  const throughRunner = toolBehindRunner(name, words.slice(1));
  if (throughRunner) return [path, ...throughRunner].join(' ');
  if (NEVER_OFFERED.test(name)) return undefined;
  if (SINGLE_PURPOSE.has(name)) return path;
  if (!HAS_SUBCOMMANDS.has(name)) return PROGRAMS.has(name) ? undefined : exactFamily(words);
  const length = GROUPS.has(words[1] ?? '') && !(name === 'cargo' && words[1] === 'run') ? 2 : 1;
  const subcommands = words.slice(1, 1 + length);
  const risky = (word: string): boolean =>
    !/^[a-z][\w:.-]*$/i.test(word) ||
    RISKY_SUBCOMMANDS.has(word) ||
    NEVER_OFFERED.test(word) ||
    (word === 'run' && RUNS_ANYTHING.has(name));
  return subcommands.length < length || subcommands.some(risky) ? undefined : [path, ...subcommands].join(' ');
}

function exactFamily(words: string[]): string | undefined {
  const isSimple = (word: string): boolean =>
    /^[\p{L}\p{N}_./+:=@,-]+$/u.test(word) && !RISKY_SUBCOMMANDS.has(word.replace(/^-+/, ''));
  const whole = words.join(' ');
  return whole.length <= MAX_EXACT_LENGTH && words.every(isSimple) ? whole : undefined;
}

/**
 * `kubectl -n web delete pod` must match a rule for `kubectl delete pod`. It is not known which options take a value,
 * so this returns every possible form. Git's options are known, so its own entry gives the exact form.
 */
export function withoutGlobalOptions(name: string, args: string[]): string[][] {
  if (name === 'git' || !HAS_SUBCOMMANDS.has(name)) return [];
  const forms: string[][] = [];
  for (const [index, word] of args.entries()) {
    if (/^[-+]/.test(word)) continue;
    if (index > 0) forms.push([name, ...args.slice(index)]);
    if (!/^-[^=]*$/.test(args[index - 1] ?? '') || forms.length > 32) break;
  }
  return forms;
}
