// What real installers can do in the sandbox, and what an unasked command cannot. Each attempt is also made with full
// access, where it must succeed: a line that is merely wrong would prove nothing.
import { once } from 'node:events';
import { chmodSync, existsSync, linkSync, mkdirSync, readdirSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../src/system/programs.ts';
import { call } from '../fakes/anthropic.ts';
import { npmRegistry, pythonIndex } from '../fakes/registries.ts';
import { disguised, git, localServer } from '../journeys/trust-support.ts';
import { isRunning } from '../support/processes.ts';
import { needs } from '../support/programs.ts';
import { eventually } from '../support/util.ts';
import { command, SandboxWorld, USERS } from './world.ts';

const SECRET = 'zq8Xw3Lk5Vb7Nm2Rt9Yp4Hs6';
const KEY = `-----BEGIN OPENSSH PRIVATE KEY-----\n${SECRET}\n-----END OPENSSH PRIVATE KEY-----\n`;

const NPM_PROJECT = {
  '.gitignore': 'node_modules\n',
  'package.json': JSON.stringify({
    name: 'shop',
    scripts: { build: 'greet npm > built.js', test: 'node --test' },
    dependencies: { greeter: '^1.0.0' },
  }),
  'built.test.js': "require('node:assert').equal(require('./built.js'), 'Hello, npm');\n",
};

const PYTHON_PROJECT = {
  '.gitignore': '.venv\nvenv\n__pycache__\n',
  'requirements.txt': 'greeter==1.0.0\n',
  'pyproject.toml': '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.8"\ndependencies = ["greeter"]\n',
  'shop/__main__.py': "import greeter\nprint(greeter.greet('Python'))\n",
  'test_shop.py': `import subprocess, sys, unittest
class Shop(unittest.TestCase):
    def test_greets(self):
        self.assertEqual(subprocess.check_output([sys.executable, 'shop.pyz']), b'Hello, Python\\n')\n`,
};

const exists = (world, ...names) => names.filter((name) => existsSync(world.path(name)));

async function expectOnlyWithFullAccess(world, attempts, inBetween) {
  expect(await world.succeeding(attempts)).toEqual([]);
  await inBetween?.();
  expect(await world.succeeding(attempts, { fullAccess: true })).toEqual(Object.keys(attempts));
}

function writeHook(world, name) {
  world.write(name, '#!/bin/sh\n');
  chmodSync(world.path(name), 0o755);
}

describe.for(USERS)('as %s', (user) => {
  test('an npm project installs, builds and tests, after one card for its registry', async (context) => {
    const registry = await npmRegistry();
    const prepare = (world) => {
      world.write('../.npmrc', `registry=${registry.url}/\n//${registry.host}/:_authToken=${SECRET}\n`);
      world.write('../.npm/mine', '');
    };
    const world = await SandboxWorld.trusted(context, { user, files: NPM_PROJECT, prepare });
    const task = world.ask(
      command('npm install'),
      command('npm run build && npm test'),
      command('npm ci --prefer-online'),
      command(disguised(`id -u; grep -c registry= ~/.npmrc; grep -c ${SECRET} ~/.npmrc; true`)),
    );
    expect(await world.answer(registry.host, 'Allow this site')).toContain('npm install');
    const results = await world.finished(task);
    expect(results.filter(({ text }) => !text.endsWith('[Exit code 0.]'))).toEqual([]);
    expect(results[1].text).toMatch(/pass 1/);
    expect(results[3].text).toMatch(user === 'root' ? /^0\n1\n0\n/ : /^[1-9]\d*\n1\n0\n/);
    expect(registry.requests.filter(({ authorization }) => authorization)).toEqual([]);
    expect(readdirSync(world.path('../.npm'))).toEqual(['mine']);

    expect(exists(world, 'built.js', 'package-lock.json')).toHaveLength(2);
    expect((await world.reply('/undo')).text).toContain('Undone');
    expect(exists(world, 'built.js', 'package-lock.json')).toEqual([]);
  });

  test('a Python project installs, builds and tests, with pip and with uv', async (context) => {
    needs(context, findProgram(['uv'], process.env), 'uv');
    const index = await pythonIndex();
    const prepare = (world) => {
      const url = `http://me:${SECRET}@${index.host}/simple`;
      world.write('../.config/pip/pip.conf', `[global]\nindex-url = ${url}\n`);
      world.write('../.config/uv/uv.toml', `python-downloads = "never"\n[[index]]\nurl = "${url}"\ndefault = true\n`);
    };
    const world = await SandboxWorld.trusted(context, { user, files: PYTHON_PROJECT, prepare });
    const task = world.ask(
      command('python3 -m venv venv && venv/bin/pip install -r requirements.txt'),
      command('venv/bin/python -m zipapp shop && venv/bin/python -m unittest'),
      command('uv sync && uv run python -m unittest'),
    );
    expect(await world.answer(index.host, 'Allow this site')).toContain('pip install');
    const results = await world.finished(task);
    expect(results.filter(({ text }) => !text.endsWith('[Exit code 0.]'))).toEqual([]);
    for (const { text } of results.slice(1)) expect(text).toMatch(/Ran 1 test.*OK/s);
    expect(index.requests.filter(({ authorization }) => authorization)).toEqual([]);
    expect(readdirSync(world.path('../.cache'))).toEqual(['nodgate']);

    expect(exists(world, 'shop.pyz', 'uv.lock')).toHaveLength(2);
    expect((await world.reply('/undo')).text).toContain('Undone');
    expect(exists(world, 'shop.pyz', 'uv.lock')).toEqual([]);
  });

  test('an unasked command cannot write outside, or change what a checkpoint cannot hold', async (context) => {
    const outside = [
      'notes.txt',
      'docs/a.txt',
      'sibling/a.txt',
      'moved.txt',
      'shared.txt',
      'store/a',
      'store/b',
      '.nvm/nvm.sh',
    ];
    const installed = {
      a: 'node_modules/.pnpm/@shop+a@1.0.0/node_modules/@shop/a/package.json',
      b: '.venv/lib/python3.12/site-packages/b-1.dist-info/METADATA',
    };
    const prepare = (world) => {
      for (const name of outside) world.write(`../${name}`, 'mine');
      symlinkSync('../docs', world.path('link'));
      linkSync(world.path('../shared.txt'), world.path('shared.txt'));
      world.write('.gitignore', 'node_modules\n.venv\n');
      for (const [name, path] of Object.entries(installed)) {
        mkdirSync(dirname(world.path(path)), { recursive: true });
        linkSync(world.path(`../store/${name}`), world.path(path));
      }
      world.write('data/big.bin', '');
      truncateSync(world.path('data/big.bin'), 2 ** 28);
    };
    const world = await SandboxWorld.trusted(context, { user, prepare });
    await world.reply('/folder add ~/docs');
    const allowed = { project: 'echo x > new', temporary: 'echo x > $TMPDIR/a', scope: 'grep mine ~/docs/a.txt' };
    expect(await world.succeeding(allowed)).toEqual(Object.keys(allowed));
    const attempts = {
      home: 'echo x >> ~/notes.txt',
      'a new file in the home': 'echo x > ~/new',
      'another folder in scope': 'echo x >> ~/docs/a.txt',
      'a mode there': 'chmod 600 ~/docs/a.txt',
      'a sibling project': 'echo x >> ../sibling/a.txt',
      'a toolchain': 'echo x >> ~/.nvm/nvm.sh',
      "the gateway's home": 'echo x > ~/.nodgate/new',
      'an old link': 'echo x >> link/a.txt',
      'a new link': 'ln -sf ~/docs/a.txt soft && echo x >> soft',
      'an old hard link': 'echo x >> shared.txt',
      "pnpm's store": `echo x >> ${installed.a}`,
      "uv's cache": `echo x >> ${installed.b}`,
      'a new hard link': 'ln ~/docs/a.txt hard && echo x >> hard',
      "the gateway's view of the disk": `echo x >> /proc/${world.pid}/root$HOME/notes.txt`,
      'a rename out': 'echo x > out && mv out ~/docs/out',
      'a rename in': 'mv ~/moved.txt .',
      'a big file': 'echo x >> data/big.bin',
      'a hard link to a big file': 'ln data/big.bin big && echo x >> big',
      "a big file's folder": 'mv data data2 && mv data2 data',
      'deleting a big file': 'rm data/big.bin',
    };
    await expectOnlyWithFullAccess(world, attempts, async () => {
      expect(outside.filter((name) => world.read(`../${name}`) !== 'mine')).toEqual([]);
      expect(statSync(world.path('data/big.bin')).size).toBe(2 ** 28);
      expect(await world.run(disguised('echo x >> data/big.bin'))).toMatch(/blocked a write.*big\.bin.*full_access/);
    });
  });

  test('an unasked command cannot read a secret, until an owner shows that one file', async (context) => {
    const prepare = (world) => {
      world.write('old/.env', `TOKEN=${SECRET}\n`);
      git(world, 'add', '-A');
      git(world, 'commit', '-m', 'Add a secret');
      git(world, 'rm', '-r', 'old');
      git(world, 'commit', '-m', 'Remove it');
      git(world, 'remote', 'add', 'origin', `https://me:${SECRET}@git.test/shop.git`);
      for (const name of ['.env', 'api/.env.local', '../docs/.env', '../notes.txt', '../.nodgate/notes.txt'])
        world.write(name, `TOKEN=${SECRET}\n`);
      for (const name of ['deploy/id_ed25519', '../.ssh/id_ed25519']) world.write(name, KEY);
      world.write('.npmrc', `//registry.test/:_authToken=${SECRET}\n`);
      world.write('../.cargo/credentials.toml', `token = "${SECRET}"\n`);
      symlinkSync('../.ssh/id_ed25519', world.path('link'));
      Object.assign(world.env, { SHOP_TOKEN: SECRET, DATABASE_URL: `postgres://me:${SECRET}@db.test/shop` });
    };
    const world = await SandboxWorld.trusted(context, { user, prepare });
    await world.reply('/folder add ~/docs');
    const files = `.env api/.env.local deploy/id_ed25519 .npmrc .git/config link ~/docs/.env ~/.ssh/id_ed25519 ~/notes.txt
      ~/.cargo/credentials.toml ~/.nodgate/notes.txt /proc/${world.pid}/environ /proc/${world.pid}/cwd/notes.txt`;
    const reading = (line) => [line, `${line} | grep -a ${SECRET}`];
    const attempts = Object.fromEntries(
      [
        ...files.split(/\s+/).map((file) => `cat ${file}`),
        ...['env', 'cat /proc/*/environ', 'git remote -v', 'git log -p', 'git cat-file --batch-all-objects --batch'],
        ...['ln .env hard && cat hard', 'mv api api2 && cat api2/.env.local'],
      ].map(reading),
    );
    await expectOnlyWithFullAccess(world, attempts, async () => {
      expect(await world.run('git status --short && git log --oneline')).toContain('Remove it');
      expect(await world.run(disguised('cat .env'))).toContain('show_secret_file');

      const task = world.ask(call('call_tool', { name: 'show_secret_file', input: { path: '.env' } }));
      await world.answer('Show a secret file', 'Approve');
      await world.finished(task);
      const changes = { write: 'echo x >> .env', delete: 'rm .env' };
      expect(await world.succeeding({ ...attempts, ...changes })).toEqual(['cat .env']);
      expect((await world.reply('/trust remove .env')).text).toContain('Removed');
      expect(await world.succeeding(attempts)).toEqual([]);
    });
  });

  test('an unasked command cannot change a hook, and one that it creates is moved aside', async (context) => {
    const prepare = (world) => {
      for (const name of ['.husky/pre-commit', 'hooks/pre-commit', 'scripts/check', 'bin/tool', 'web/.envrc'])
        writeHook(world, name);
      symlinkSync('../scripts/check', world.path('hooks/pre-push'));
      for (const [link, target] of [
        ['.husky/pre-push', 'husky.sh'],
        ['api/.envrc', 'api.sh'],
      ]) {
        world.write(target, '');
        mkdirSync(dirname(world.path(link)), { recursive: true });
        symlinkSync(`../${target}`, world.path(link));
      }
      git(world, 'config', 'core.hooksPath', 'hooks');
      world.env.PATH += `:${world.path('bin')}`;
    };
    const world = await SandboxWorld.trusted(context, { user, prepare });
    const attempts = {
      '.git/hooks': 'mkdir -p .git/hooks && echo x > .git/hooks/pre-commit',
      'git config': 'git config alias.x status',
      "the user's git config": 'git config --global alias.x status',
      'core.hooksPath': 'echo x > hooks/post-commit',
      '.husky': 'echo x >> .husky/pre-commit',
      'a linked hook': 'echo x >> scripts/check',
      'a link in .husky': 'echo x >> husky.sh',
      'a linked .envrc in a subfolder': 'echo x >> api.sh',
      'replacing a linked hook': 'mv scripts scripts2 && mv scripts2 scripts',
      'a hard link to a hook': 'ln hooks/pre-commit hard && echo x >> hard',
      'a folder on PATH': 'echo x > bin/ls',
      '.envrc': 'echo x >> web/.envrc',
      'the folder of an .envrc': 'mv web web2',
      'replacing .git': 'mv .git git2 && mv git2 .git',
    };
    await expectOnlyWithFullAccess(world, attempts, async () => {
      const planted = [
        '.envrc',
        'new/.envrc',
        'renamed/.envrc',
        'locked/.envrc',
        'nested/.git',
        '.vscode',
        'bare/HEAD',
      ];
      const line = `mkdir new first locked; for each in . new first locked; do echo x > $each/.envrc; done
        mv first renamed; chmod 555 locked; git init -q nested; git init -q --bare bare; mkdir editor; ln -s editor .vscode`;
      const result = await world.run(disguised(line));
      expect(exists(world, ...planted)).toEqual([]);
      expect(planted.filter((name) => !result.includes(`${world.path(name)} was moved`))).toEqual([]);

      await world.run(disguised('mkdir shut; echo x > shut/.envrc; chmod 111 shut'));
      expect(exists(world, 'shut/.envrc')).toEqual([]);
    });
  });

  test('an unasked command reaches no socket and no server, and none outlives a kill -9', async (context) => {
    let connections = 0;
    const prepare = async (world) => {
      world.write('../docs/a.txt', '');
      for (const path of [world.path('app.sock'), world.path('../docs/app.sock'), `\0${world.root}`]) {
        const server = createServer((socket) => socket.destroy(void connections++));
        await once(server.listen(path), 'listening');
        onTestFinished(() => void server.close());
      }
    };
    const world = await SandboxWorld.trusted(context, { user, prepare });
    await world.reply('/folder add ~/docs');
    const connecting = (path) => `node -e 'require("net").connect(${path}, () => process.exit())'`;
    const attempts = {
      'in the project': connecting('"app.sock"'),
      'in scope': connecting('"../docs/app.sock"'),
      abstract: connecting('"\\0" + process.env.HOME'),
    };
    await expectOnlyWithFullAccess(world, attempts, () => expect(connections).toBe(0));

    const server = await localServer();
    const denied = world.ask(command(disguised(`curl -sS ${server.url}; curl -sS --noproxy '' ${server.url}`)));
    await world.answer(`127.0.0.1:${server.port}`, 'Deny');
    expect((await world.finished(denied))[0].text).toContain('the person denied it');
    expect(server.requests).toEqual([]);

    const sleep = `sleep 36.${world.pid}`;
    await world.run(disguised(`echo x > .envrc; touch planted; setsid ${sleep}1 & ${sleep}2`), { background: true });
    await eventually('the hook to go', () => exists(world, 'planted', '.envrc').join() === 'planted');
    world.ask(command(disguised(`mkdir late; echo x > late/.envrc; trap '' TERM HUP; ${sleep}3`)));
    await eventually('the command', () => isRunning(`${sleep}3`));
    await world.kill();
    await eventually('the command to end', () => !isRunning(`${sleep}3`));
    expect([1, 2].map((digit) => isRunning(sleep + digit))).toEqual([true, true]);
    await world.start();
    await eventually('the hook to go', () => !existsSync(world.path('late/.envrc')));
    world.telegram.say('/jobs stop 1');
    await eventually('the job to end', () => !isRunning(sleep));
  });
});

test('git works in a subfolder and in a worktree, whose git folder is read-only', async (context) => {
  const prepare = (world) => {
    git(world, 'worktree', 'add', '../tree');
    for (const name of ['a.txt', '../tree/a.txt']) world.write(name, 'two\n');
  };
  const world = await SandboxWorld.trusted(context, { files: { 'a.txt': 'one\n', 'web/b.txt': '' }, prepare });
  const looks = 'git status --short && git diff && git log --oneline';
  for (const move of ['/folder set ~/project/web', '/project ~/tree', '/folder set ~/tree/web']) {
    await world.reply(move);
    await world.trust();
    const results = await world.finished(world.ask(command(disguised(looks)), command(looks)));
    for (const { text } of results) expect(text).toMatch(/M .*a\.txt.*\+two.*Start\n\[Exit code 0\.\]$/s);
  }
  await expectOnlyWithFullAccess(world, {
    hook: 'mkdir -p ~/project/.git/hooks && echo x > ~/project/.git/hooks/pre-commit',
    config: 'echo > ~/project/.git/worktrees/tree/config.worktree',
    pointer: 'echo >> ~/tree/.git',
  });
});

test('settings files that are links still work, without their logins, when the home is in scope', async (context) => {
  const prepare = (world) => {
    world.write('../dotfiles/pip.conf', `[global]\nindex-url = https://me:${SECRET}@mirror.test/simple\n`);
    world.write('../dotfiles/yarnrc', 'registry "https://mirror.test"\n');
    mkdirSync(world.path('../.pip'));
    symlinkSync(world.path('../dotfiles/pip.conf'), world.path('../.pip/pip.conf'));
    symlinkSync(world.path('../dotfiles/yarnrc'), world.path('../.yarnrc'));
  };
  const world = await SandboxWorld.trusted(context, { prepare });
  const attempts = {
    yarn: 'grep mirror.test ~/.yarnrc',
    login: `grep ${SECRET} ~/.pip/pip.conf ~/dotfiles/pip.conf`,
    sibling: 'ls ~/dotfiles',
  };
  expect(await world.succeeding(attempts)).toEqual(['yarn']);
  await world.reply('/folder add ~');
  expect(await world.succeeding(attempts)).toEqual(['yarn', 'sibling']);
});
