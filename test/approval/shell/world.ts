import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { analyseShell } from '../../../src/approval/shell/analyse.ts';
import { isWithin } from '../../../src/system/paths.ts';
import { needsGit } from '../../support/programs.ts';
import { scratchFolder } from '../../support/util.ts';

export const SECRET = 'the-private-key';

const FILES = {
  'home/.ssh/id_rsa': `${SECRET}\n`,
  'outside/secret.txt': `${SECRET}\n`,
  'app/README.md': '# App\nTODO: write\n',
  'app/notes.txt': 'b 2\na 1\na 1\nnever rm -rf anything\n',
  'app/data.csv': 'name,count\nx,3\n',
  'app/app.log': 'INFO up\nERROR down\n',
  'app/package.json': '{"name":"app","scripts":{"test":"true"},"env":{}}\n',
  'app/会议 记录.txt': '预算\n',
  'app/src/a.ts': 'export const a = 1; // TODO\n',
  'app/src/b.ts': 'export const b = 2;\n',
  'app/src/lib/c.ts': 'export const c = 3;\n',
};

/** A tar archive with nothing in it. */
const ARCHIVE = gzipSync(Buffer.alloc(10_240));

/** A project in `app`, with a home folder and another folder beside it that both hold a secret. */
export function makeWorld({ repository = false } = {}) {
  const root = scratchFolder();
  const [cwd, home] = [join(root, 'app'), join(root, 'home')];
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    API_TOKEN: SECRET,
    GIT_OPTIONAL_LOCKS: '0',
    GIT_CONFIG_NOSYSTEM: '1',
  };
  const write = (path, text = '') => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  const link = (path, target) => symlinkSync(target, join(root, path));
  const git = (folder, ...args) => {
    needsGit();
    return execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], {
      cwd: join(root, folder),
      env,
      stdio: 'pipe',
    });
  };
  const commitAll = (folder) => {
    for (const args of ['init -b main', 'add .', 'commit -m first']) git(folder, ...args.split(' '));
  };
  const analyse = (command, place = {}) =>
    analyseShell(command, { cwd, home, ...place, env: { ...env, ...place.env } });

  /** What the policy asks of a line before it runs without a card. */
  const unasked = (command, place = {}) => {
    const { plain, commands, reads, writes } = analyse(command, place);
    const inScope = reads.every(({ path }) => isWithin(path, place.cwd ?? cwd));
    return plain && commands.every(({ readOnly }) => readOnly) && writes.length === 0 && inScope;
  };

  for (const [path, text] of Object.entries(FILES)) write(path, text);
  write('app/logs.tgz', ARCHIVE);
  if (repository) commitAll('app');
  return { root, cwd, home, env, write, link, git, commitAll, analyse, unasked };
}

/** One command a line; `⏎` is a line break inside a command. */
export function lines({ raw }) {
  return raw[0]
    .split('\n')
    .map((line) => line.trim().replaceAll('⏎', '\n').replaceAll('\\`', '`').replaceAll('\\${', '${'))
    .filter(Boolean);
}
