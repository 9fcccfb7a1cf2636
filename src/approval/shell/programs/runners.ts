// Runners, such as `npx` and `uv run`, start whatever they are given. Together with a known tool they do one job. Pure.
import { names } from '../names.ts';

interface Runner {
  /** Flags that may come before the tool. None takes a value, or changes which package the tool comes from. */
  flags?: string;
  /** A runner may fetch a missing tool, and in another language's registry the name could be anyone's. */
  tools: ReadonlySet<string>;
  /** Whether the words after the tool can still be flags of the runner. */
  takesLateFlags?(rest: string[]): boolean;
}

const NODE_TOOLS = new Set([
  ...names('vitest jest mocha tsc vue-tsc eslint stylelint prettier biome @biomejs/biome vite webpack'),
  ...['playwright test', 'cypress run', 'next build', 'next lint'],
]);
const PYTHON_TOOLS = names('pytest mypy pyright ruff black isort flake8 pylint');

const PYTHON = /^python[\d.]*$/;
const PYTHON_MODULE: Runner = { tools: new Set([...PYTHON_TOOLS, 'unittest', 'compileall', 'py_compile']) };
const NPX_FLAGS = '-y --yes --no-install -q --quiet';
const OTHER_NODE_RUNNER: Runner = {
  tools: NODE_TOOLS,
  takesLateFlags: (rest) => rest.some((word) => word.startsWith('--package')),
};

const RUNNERS = new Map<string, Runner>([
  ['npx', { flags: NPX_FLAGS, tools: NODE_TOOLS }],
  ['npm exec --', { tools: NODE_TOOLS }],
  ['npm exec', { flags: NPX_FLAGS, tools: NODE_TOOLS, takesLateFlags: ([next = '--']) => next !== '--' }],
  ['pnpm exec', OTHER_NODE_RUNNER],
  ['bunx', OTHER_NODE_RUNNER],
  ['bun x', OTHER_NODE_RUNNER],
  ['uv run', { flags: '-q --quiet --frozen --locked --no-sync --offline --all-extras --dev', tools: PYTHON_TOOLS }],
  ['uvx', { flags: '-q --quiet --offline', tools: PYTHON_TOOLS }],
  ['poetry run', { tools: PYTHON_TOOLS }],
  ['pdm run', { tools: PYTHON_TOOLS }],
  ['pipenv run', { tools: PYTHON_TOOLS }],
  ['bundle exec', { tools: names('rspec rubocop') }],
]);

/** If the command is a runner with a known tool, the words after `program` that name both, without other flags. */
export function toolBehindRunner(program: string, args: string[]): string[] | undefined {
  if (PYTHON.test(program)) {
    const [flag, ...rest] = afterFlags(args, '-u -B');
    const module = flag === '-m' && toolOf(PYTHON_MODULE, rest);
    return module ? ['-m', ...module] : undefined;
  }
  for (const length of [2, 1, 0]) {
    const start = args.slice(0, length);
    const runner = RUNNERS.get([program, ...start].join(' '));
    if (!runner || start.some((word) => word.includes(' '))) continue;
    const tool = toolOf(runner, args.slice(length));
    return tool && [...start.filter((word) => word !== '--'), ...tool];
  }
  return undefined;
}

function toolOf({ flags = '', tools, takesLateFlags }: Runner, args: string[]): string[] | undefined {
  const [name = '', ...rest] = afterFlags(args, flags);
  if (tools === PYTHON_TOOLS && PYTHON.test(name)) {
    const module = toolBehindRunner(name, rest);
    return module && [name, ...module];
  }
  if (name.includes(' ') || takesLateFlags?.(rest)) return undefined;
  return [[name], [name, rest[0] ?? '']].find((words) => tools.has(words.join(' ')));
}

function afterFlags(args: string[], flags: string): string[] {
  const start = args.findIndex((word) => word === '' || !flags.split(' ').includes(word));
  return start < 0 ? [] : args.slice(start);
}
