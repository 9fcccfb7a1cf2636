import { once } from 'node:events';
import { z } from 'zod';
import { clipped } from '../../../i18n/format.ts';
import { code } from '../../../i18n/markdown.ts';
import { Problem } from '../../../i18n/problem.ts';
import { t } from '../../../i18n/text.ts';
import { defineTool, type Plan, type Preview, type Tool } from '../../../tools/contract.ts';
import { machineOf } from '../machine.ts';
import type { PythonDependencies } from './environment.ts';

const NAME = '[a-z0-9](?:[a-z0-9._-]*[a-z0-9])?';
const VERSION = '(?:[=~!<>]=|[<>])[0-9][a-z0-9.*+!]*';
const REQUIREMENT = new RegExp(`^${NAME}(?:\\[${NAME}(?:,${NAME})*\\])?(?:${VERSION}(?:,${VERSION})*)?$`, 'i');
/** Installers treat a name with such an ending as a file. */
const ARCHIVE = /\.(whl|zip|egg|tar|tgz|tbz|txz|tlz|gz|bz2|xz|lz|lzma|zst)($|[[=~!<>])/i;

export function requirement(typed: string): string {
  const tidy = typed.trim().replace(/ *([=~!<>,]) */g, '$1');
  if (REQUIREMENT.test(tidy) && !ARCHIVE.test(tidy)) return tidy;
  const shown = JSON.stringify(clipped(typed, 60));
  throw new Problem(
    t(
      `${shown} is not a package. Give one name per entry, such as pandas or pandas>=2.2, and no flags, URLs or paths.`,
      `${shown} 不是软件包名。每项填一个名称，例如 pandas 或 pandas>=2.2，不能是参数、网址或路径。`,
    ),
  );
}

async function previewOf(packages: string[], deps: PythonDependencies): Promise<Preview> {
  // This throws if the sandbox is required and does not work, so that no card is shown in vain.
  deps.confine();
  const { mirrorVariables } = await import('./mirror.ts');
  const { env, userHome } = machineOf(deps);
  const index = mirrorVariables(deps.config().python.indexUrl, env, userHome).PIP_INDEX_URL;
  const host = index && URL.canParse(index) && code(new URL(index).host || index);
  return {
    block: { language: 'text', text: packages.join('\n') },
    lines: [
      t("Into Nodgate's own Python environment", '安装到 Nodgate 自己的 Python 环境'),
      ...(host ? [t(`From ${host}`, `来源：${host}`)] : []),
      t('A package can run its own code as it installs.', '软件包在安装时可能运行自带的代码。'),
    ],
  };
}

export function pythonEnv(deps: PythonDependencies): Tool {
  /** Installs run one after another, because two at once would corrupt the environment. */
  let latest: Promise<unknown> = Promise.resolve();
  return defineTool({
    name: 'python_env',
    description:
      'List the Python packages that run_script has, or install some. Name all that you need in one call: it asks the person only if one is missing.',
    keywords: 'pip uv package library module dependency pandas matplotlib 安装 软件包 库 依赖 模块 环境',
    covers: t('any Python install', '任何 Python 软件包的安装'),
    input: z.object({
      action: z.enum(['list', 'install']),
      packages: z.array(z.string().max(200)).max(50).optional().describe('For install, such as pandas or pandas>=2.2'),
    }),
    plan({ action, packages: typed = [] }, context): Plan {
      if (action === 'list') {
        const run = async () => (await import('./environment.ts')).listPackages(machineOf(deps));
        return {
          title: t('List Python packages', '列出 Python 软件包'),
          subject: '',
          effects: [{ kind: 'machine' }],
          run,
        };
      }
      const packages = [...new Set(typed.map(requirement))];
      if (packages.length === 0) throw new Problem(t('Name the packages to install.', '请给出要安装的软件包。'));
      // No card is needed for packages that are there, unless even looking would take one.
      const looksFirst = context.allows({ kind: 'machine' });
      const mayInstall = !looksFirst || context.found.some(({ kind }) => kind === 'install');
      return {
        title: t('Install Python packages', '安装 Python 软件包'),
        subject: packages.join(' '),
        effects: [{ kind: looksFirst ? 'machine' : 'install' }],
        preview: () => previewOf(packages, deps),
        async run(signal) {
          const { alreadyInstalled, installPackages } = await import('./environment.ts');
          if (!mayInstall)
            return (await alreadyInstalled(packages, machineOf(deps))) ?? { text: '', needs: [{ kind: 'install' }] };
          const result = latest.then(() => installPackages(packages, context, deps, signal));
          latest = result.catch(() => {});
          // A stop must not wait for another session's install.
          const stopped = once(signal, 'abort').then(() => ({ text: 'Stopped before it finished.', failed: true }));
          return Promise.race([result, stopped]);
        },
      };
    },
  });
}
