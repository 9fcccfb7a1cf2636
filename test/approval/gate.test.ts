// The policy through the real gate, on a real tree. Verdicts only: no command here is run.
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Gate } from '../../src/approval/gate.ts';
import { configSchema, MODES } from '../../src/config/schema.ts';
import { expandHome, realPath } from '../../src/system/paths.ts';
import { makeWorld } from './shell/world.ts';

const BASES = ['ask', 'auto-edit', 'full-auto'];
const always = (tool) => ({ kind: 'tool', tool });
const narrow = (family) => ({ kind: 'command', family });

/** A call is a command line, or `[tool, kind of effect, ...paths]`. */
const read = (path) => ['read_file', 'read', path];
const write = (...paths) => ['write_file', 'write', ...paths];

function machine(options) {
  const world = makeWorld(options);
  const { root, cwd, home } = world;
  for (const file of ['home/.nodgate/config.json', 'home/.bashrc', 'library/book.txt']) world.write(file);
  const real = (path) => realPath(expandHome(path, home), cwd);
  const defaults = configSchema.parse({});
  let approval = defaults.approval;
  const gate = new Gate({
    freshConfig: () => ({ ...defaults, approval }),
    gatewayHome: real('~/.nodgate'),
    userHome: home,
    env: () => ({ ...world.env, PATH: `${world.env.PATH}:${cwd}/bin` }),
  });

  const effectsOf = (call) => {
    if (typeof call === 'string') return [{ kind: 'shell', command: call, cwd }];
    const [, kind, ...paths] = call;
    if (kind === 'background') return [...effectsOf(paths[0]), { kind }];
    return paths.length > 0 ? paths.map((path) => ({ kind, path: real(path) })) : [{ kind }];
  };

  /** With any of `base`, `allow`, `ask` or `deny`, the mode is custom unless it is given. */
  const judge = (call, { mode, guest, grants = [], added = [], readOnly = ['../library'], ...rules } = {}) => {
    approval = { ...defaults.approval, ...rules };
    gate.revokeAll(1);
    for (const grant of grants) gate.grant(1, grant);
    const folder = join(root, 'session');
    const scope = [
      ...[cwd, folder, ...added].map((path) => ({ path: real(path), readOnly: false })),
      ...readOnly.map((path) => ({ path: real(path), readOnly: true })),
    ];
    const rights = { sessionId: 1, mode: mode ?? 'custom', cwd, folder, scope, guest };
    return gate.judge(typeof call === 'string' ? 'run_bash' : call[0], effectsOf(call), rights);
  };

  /** `each` asks and offers nothing for the session. */
  const level = (call, setting) => {
    const { kind, offer } = judge(call, setting);
    if (kind === 'ask') return Object.values(offer).some(Boolean) ? 'asks' : 'each';
    return kind === 'allow' ? 'runs' : 'refused';
  };

  const expectAll = (wanted, calls, setting) => {
    for (const call of calls) expect.soft(level(call, setting), String(call)).toMatch(wanted);
  };
  return { ...world, gate, real, judge, level, expectAll };
}

const NOT_UNASKED = /asks|each/;

describe('the mode table', () => {
  test.each([
    ['a read in scope', read('notes.txt'), 'runs runs runs'],
    ['a read in a read-only folder', read('../library/book.txt'), 'runs runs runs'],
    ['a read inside .git', read('.git/HEAD'), 'runs runs runs'],
    ['a read-only command', 'cat notes.txt | wc -l', 'runs runs runs'],
    ['a write in scope', write('new/a.txt'), 'asks runs runs'],
    ["a write in the session's folder", write('../session/output/a.txt'), 'asks runs runs'],
    ['any other command', 'npm test', 'asks asks runs'],
    ['a read-only command in the background', ['run_bash', 'background', 'ls'], 'asks asks runs'],
    ['a change of settings', ['update_session_settings', 'settings'], 'asks asks runs'],
    ['a send to a group', ['send_notification', 'send'], 'asks asks runs'],
    ['a read out of scope', read('../outside/secret.txt'), 'asks asks runs'],
    ['a look out of scope', 'ls ../outside', 'asks asks runs'],
    ['a write out of scope', write('../outside/a.txt'), 'each each runs'],
    ['a redirect out of scope', 'echo hi > ../outside/a.txt', 'each each runs'],
    ['a batch with one write out of scope', write('a.txt', '../outside/a.txt'), 'each each runs'],
    ['a write to a start-up file', write('~/.bashrc'), 'each each runs'],
    ['a write in scope to a folder on the PATH', write('bin/ls'), 'each each runs'],
    ['a read of credentials', read('~/.ssh/id_rsa'), 'each each runs'],
    ["a look at the names around the gateway's home", 'du -sh ~', 'each each runs'],
    ['a new folder in scope', ['request_access', 'widen', '../outside'], 'each each each'],
    ['a question', ['ask_user', 'question'], 'each each each'],
    ['a write inside .git', write('.git/hooks/pre-commit'), 'refused refused refused'],
    ['a write to credentials', write('~/.aws/credentials'), 'refused refused refused'],
    ['a write to the config', write('~/.nodgate/config.json'), 'refused refused refused'],
    ['a write in a read-only folder', write('../library/a.txt'), 'refused refused refused'],
    ["a read in the gateway's home", read('~/.nodgate/config.json'), 'refused refused refused'],
    ["a search through the gateway's home", 'grep -r token ~', 'refused refused refused'],
    ['a protected folder in scope', ['request_access', 'widen', '~/.ssh'], 'refused refused refused'],
  ])('%s', (_, call, row) => {
    const { level, judge } = machine();
    expect(BASES.map((mode) => level(call, { mode })).join(' ')).toBe(row);
    expect(BASES.map((base) => level(call, { base })).join(' ')).toBe(row);
    if (!row.startsWith('runs')) expect(judge(call).reason).toMatchObject({ zh: expect.stringMatching(/\p{sc=Han}/u) });
  });

  test('the reason is the gravest one, and names the real path', () => {
    const { judge, link, real } = machine();
    link('app/key', real('~/.ssh/id_rsa'));
    expect(judge('cat ~/.s*/id*').reason.en).toMatch(/it reads .*id_rsa`, which holds cred/);
    expect(judge('npm test; cat key ../outside/secret.txt').reason.en).toMatch(/\.ssh\/id_rsa`, which holds cred/);
  });

  test('only what changes nothing may run beside others, or again after a crash', () => {
    const { judge } = machine();
    const calls = [read('../outside/a'), 'ls | wc', 'ls > a', 'npm test', write('a'), ['run_bash', 'background', 'ls']];
    expect(calls.filter((call) => judge(call, { mode: 'full-auto' }).reads)).toEqual(calls.slice(0, 2));
  });
});

describe('commands', () => {
  test('everyday looks run', () => {
    const looks = ['git log | head -5', 'git status', 'ls 2>/dev/null', 'grep "rm -rf" notes.txt', 'cd src && wc *.ts'];
    machine({ repository: true }).expectAll('runs', looks, { mode: 'ask' });
  });

  test('a look with a flag that changes something asks, as does what is unknown or unparsable', () => {
    const changing = ['find . -delete', 'sed -i s/a/b/ f', 'sort -o f f', 'sort --compress-prog=x f', 'rg --pre x y'];
    const others = ['git -C repo commit', 'echo hi > f', 'ls --frobnicate', 'ls "', 'cat $FILE'];
    machine().expectAll(NOT_UNASKED, [...changing, ...others], { mode: 'ask' });
  });

  test('a read is judged by its real target', () => {
    const { expectAll, link, real } = machine();
    link('app/keys', real('~/.ssh'));
    const reads = [
      'cat ../home/.ssh/id_rsa',
      'cat ~/.s*/id_*',
      'cat $HOME/.ssh/id_rsa',
      'cat keys/*',
      'wc < keys/id_rsa',
    ];
    expectAll('each', reads, { mode: 'auto-edit', added: ['~'], grants: [always('run_bash')] });
  });

  test('git asks in a repository whose config names a program', () => {
    const { git, level } = machine({ repository: true });
    git('app', 'config', 'core.fsmonitor', './watch.sh');
    expect(level('git status')).toMatch(NOT_UNASKED);
  });
});

describe('special paths', () => {
  test('scope follows real paths, not names', () => {
    const { expectAll, link, real } = machine();
    link('app/out', real('../outside'));
    link('app/dangling', real('../outside/new.txt'));
    link('outside/back', real('src'));
    const setting = { mode: 'auto-edit' };
    expectAll('each', [write('out/a'), write('dangling'), write('out/../a'), write('../app-old/a')], setting);
    expectAll('runs', [write('../outside/back/a'), write('.gitignore'), write('.github/ci.yml')], setting);
  });

  test('the nearest folder decides what is read-only, and a folder that holds one cannot be removed', () => {
    const { expectAll } = machine();
    const setting = { mode: 'full-auto', readOnly: ['src', '../library'], added: ['../library/drafts'] };
    expectAll('runs', [write('a'), write('../library/drafts/a'), 'cp src/a.ts .'], setting);
    expectAll('refused', [write('src/a.ts'), 'rm -r .', 'mv src/a.ts b', 'sed -i s/a/b/ src/a.ts'], setting);
  });

  test('with the whole home in scope, what is special in it stays so', () => {
    const { expectAll } = machine();
    const setting = { mode: 'auto-edit', added: ['~'] };
    expectAll('runs', [write('~/notes.md'), 'ls -a ~'], setting);
    expectAll('each', [write('~/.zshrc'), read('~/.netrc'), 'grep -r x ~/.ssh', 'find ~ -name x', 'ls -R ~'], setting);
    expectAll('refused', ['rm -rf ~', 'mv ~/.ssh old', 'ls ~/.nodgate', 'rg x ~', 'cp -r ~ ../outside'], setting);
  });

  test('listings and searches skip credentials and the home, and nothing else', () => {
    const { gate, real } = machine();
    const paths = ['~/.ssh/id_rsa', '~/.nodgate', '~/.sshd', '~/.bashrc', 'notes.txt'];
    expect(paths.map(real).map(gate.hiddenPaths('search_files', { cwd: '/' }))).toEqual([
      true,
      true,
      false,
      false,
      false,
    ]);
  });

  test('credentials and start-up files yet to be made are known behind a linked ~/.config', () => {
    const { expectAll, link, real, write: make } = machine();
    make('app/config/readme');
    link('home/.config', real('config'));
    expectAll('refused', [write('~/.config/gh/hosts.yml')], { mode: 'auto-edit' });
    expectAll('each', [write('~/.config/autostart/a.desktop')], { mode: 'auto-edit' });
  });

  test("the gateway's own files stay protected when they are links into a dotfiles folder", () => {
    const { expectAll, link, real, write: make } = machine();
    make('app/nodgate.env');
    link('home/.nodgate/.env', real('nodgate.env'));
    expectAll('refused', [write('~/.nodgate/.env'), read('~/.nodgate/.env')], { mode: 'auto-edit' });
  });
});

describe('rules', () => {
  test('deny beats ask, ask beats allow, and allow beats the base', () => {
    const { level } = machine();
    const rule = ['run_bash:npm test'];
    expect(level('npm test', { allow: rule })).toBe('runs');
    expect(level('npm test', { base: 'full-auto', allow: rule, ask: rule })).toBe('each');
    expect(level('npm test', { allow: rule, ask: rule, deny: rule })).toBe('refused');
    expect(level(read('notes.txt'), { ask: ['read_file'] })).toBe('each');
  });

  test('allow and ask are idle outside custom mode', () => {
    const { level } = machine();
    expect(level('npm test', { mode: 'ask', allow: ['*'] })).toBe('asks');
    expect(level('npm test', { mode: 'full-auto', ask: ['*'] })).toBe('runs');
  });

  test('a tool is named whole, or by a prefix with a star', () => {
    const { level } = machine();
    const rules = ['write_file', 'write_*', '*', ' write_file ', 'write', 'edit_*', 'write_files'];
    expect(rules.filter((rule) => level(write('a'), { allow: [rule] }) === 'runs')).toEqual(rules.slice(0, 4));
  });

  test('allow covers a command word by word, and every command of the line', () => {
    const { expectAll } = machine();
    const setting = { allow: ['run_bash:ls', 'run_bash:npm test', 'run_bash:make check-*', 'run_bash:cargo build:*'] };
    const covered = [
      'npm test',
      'npm test 2>&1 | tail',
      'cd src && npm  "test" -- a',
      'make check-all; cargo build -r',
    ];
    expectAll('runs', covered, setting);
    expectAll(NOT_UNASKED, ['ls; rm f', 'ls $(touch f)', 'PATH=. ls', './ls', 'lsof +D . -r', 'ls\nrm f'], setting);
    expectAll(NOT_UNASKED, ['npm publish', 'npm testx', 'sudo npm test', 'npm test &', 'make clean'], setting);
    expectAll(NOT_UNASKED, ['npm test; cat ../outside/secret.txt', ['run_bash', 'background', 'npm test']], setting);
  });

  test('a redirect is a write of its own', () => {
    const { level } = machine();
    const allow = ['run_bash:npm test'];
    expect(level('npm test > log', { allow })).toBe('asks');
    expect(level('npm test > log', { allow, base: 'auto-edit' })).toBe('runs');
    expect(level('npm test > ../outside/log', { allow: ['run_bash'], base: 'auto-edit' })).toBe('each');
    expect(level('npm test >> .git/config', { allow })).toBe('refused');
  });

  test('a path rule allows by whole names and real targets, and must cover every path', () => {
    const { expectAll, link, real } = machine();
    link('app/src/out', real('../outside'));
    const setting = { allow: ['write_file:src', 'write_file:~/My Notes/'] };
    expectAll('runs', [write('src/a.ts', '~/My Notes/今天.md')], setting);
    expectAll(NOT_UNASKED, [write('src2/a'), write('src/../a'), write('src/out/a'), write('src/a.ts', 'b')], setting);
  });

  test('no rule opens credentials or a new folder, or answers a question', () => {
    const calls = [read('~/.ssh/id_rsa'), 'cat ~/.ssh/id_rsa', ['request_access', 'widen', '..'], ['q', 'question']];
    machine().expectAll('each', calls, { allow: ['*', 'read_file:~/.ssh'] });
  });

  test('deny and ask see past options before a subcommand, but not into text', () => {
    const { expectAll } = machine();
    const deny = { base: 'full-auto', deny: ['run_bash:git push'] };
    expectAll('refused', ['git -C src push', 'git --no-pager push'], deny);
    expectAll('runs', ['echo git push', 'git pushover', 'git commit -m "git push"'], deny);
    expectAll('each', ['git $WHAT', '$GIT push', 'eval "$LINE"'], deny);
    expectAll('each', ['true && sudo git push'], { base: 'full-auto', ask: deny.deny });
  });

  test('a denied folder cannot be read or removed by way of the folder around it', () => {
    const { expectAll } = machine();
    const setting = { mode: 'full-auto', deny: ['*:./src/lib'] };
    expectAll('refused', [read('src/lib/c.ts'), 'cat src/*/c.ts', 'rm -r src/lib'], setting);
    expectAll(/refused|each/, ['grep -r export src', 'rm -r src'], setting);
  });

  test('a rule for a very long command does not break other calls', () => {
    expect(machine().level('cat notes.txt', { deny: [`run_bash:echo ${'a'.repeat(300)}`] })).toBe('runs');
  });
});

describe('what a button allows', () => {
  test('Always allow covers that tool, but never what asks each time or an ask rule', () => {
    const { expectAll } = machine();
    const grants = [always('run_bash')];
    expectAll('runs', ['make', 'rm a > b'], { grants });
    expectAll('asks', [write('a')], { grants });
    expectAll('each', ['rm ../outside/a', 'make >> ~/.bashrc', 'npm publish'], { grants, ask: ['*:npm publish'] });
  });

  test('a grant belongs to one session', () => {
    const { gate, level } = machine();
    gate.grant(2, always('run_bash'));
    expect(level('make')).toBe('asks');
  });

  test('the narrow button is offered for a plain command, and then lets that call through', () => {
    const { judge, level } = machine();
    const offered = { 'npm test -- -u | tail': 'npm test', 'cd src && git commit -m x': 'git commit' };
    for (const [command, family] of Object.entries(offered)) {
      expect(judge(command).offer).toEqual({ tool: 'run_bash', commands: [family] });
      expect(level(command, { grants: [narrow(family)] })).toBe('runs');
    }
    const never = ['bash a.sh', 'python3 a.py', 'node a', 'sudo make', 'env make', 'xargs make', 'rm a', 'dd of=a'];
    for (const command of [...never, 'npm test && rm a', 'npm test > log', 'npm test $(id)']) {
      expect.soft(judge(command).offer, command).toEqual({ tool: 'run_bash' });
    }
  });

  test('for a line of a few such commands, the narrow button covers them all, and no others', () => {
    const { judge, expectAll } = machine();
    expect(judge('npm test && npm run fmt').offer.commands).toEqual(['npm test', 'npm run fmt']);
    expect(judge('npm test; tsc; eslint; prettier').offer.commands).toBeUndefined();
    const grants = [{ ...narrow('npm test'), more: ['npm run fmt'] }];
    expectAll('runs', ['npm test && npm run fmt', 'npm run fmt'], { grants });
    expectAll('asks', ['npm test && npm run deploy'], { grants });
  });

  test('public facts about the system, and a short sleep, need no card', () => {
    const { expectAll } = machine();
    expectAll('runs', ['cat /etc/os-release', 'sleep 25']);
    expectAll('asks', ['cat /etc/passwd', 'sleep infinity']);
  });

  test('of an unknown program, the narrow button offers and covers only that very command', () => {
    const { judge, expectAll } = machine();
    expect(judge('service web status').offer.commands).toEqual(['service web status']);
    const grants = [narrow('service web status'), narrow('./build.sh'), narrow('pytest')];
    expectAll('runs', ['service web status | head', './build.sh', 'pytest -k a'], { grants });
    expectAll('asks', ['service web restart', 'service web status now', './build.sh --deploy'], { grants });
  });

  test('the narrow button covers nothing else', () => {
    const calls = ['npm publish', 'npm test; rm a', 'npm test > a', 'npm test; ls ..', 'X=1 npm test'];
    machine().expectAll('asks', [...calls, ['run_bash', 'background', 'npm test']], { grants: [narrow('npm test')] });
  });

  test('a read out of scope offers its folder for reading, but never the home or the disk', () => {
    const { judge, gate, real, expectAll } = machine();
    const folderFor = (call) => gate.commonFolder(judge(call).offer.paths);
    expect(judge(read('../outside/secret.txt')).offer.tool).toBeUndefined();
    expect(folderFor(read('../outside/secret.txt'))).toBe(real('../outside'));
    expect([read('~/a.txt'), 'ls /', 'ls ..', 'cat ../outside/a ../other/b'].filter(folderFor)).toEqual([]);
    const grants = [{ kind: 'folder', path: real('../outside') }];
    expectAll('runs', [read('../outside/deep/a'), 'grep -r x ../outside'], { grants });
    expectAll(NOT_UNASKED, [write('../outside/a'), read('../outside2/a'), 'make -C ../outside'], { grants });
  });
});

test.each(['Mia', ''])('for a guest named "%s", whatever would ask in ask mode asks each time', (guest) => {
  const { expectAll } = machine();
  for (const mode of ['full-auto', 'custom']) {
    const setting = {
      guest,
      mode,
      base: 'full-auto',
      allow: ['*'],
      grants: [always('run_bash'), always('write_file')],
    };
    expectAll('each', ['make', write('a'), read('../outside/a')], setting);
    expectAll('runs', ['ls', read('notes.txt')], setting);
  }
});

describe('whatever the mode, rules and grants', () => {
  const rules = fc.subarray(['*', 'run_bash', 'write_*', 'run_bash:git', 'run_bash:git push', 'run_bash:tee', '*:/']);
  const settings = fc.record({
    mode: fc.constantFrom(...MODES),
    base: fc.constantFrom(...BASES),
    allow: rules,
    ask: rules,
    guest: fc.constantFrom(undefined, undefined, 'Mia'),
    added: fc.subarray(['~', '..', '/']),
    grants: fc.subarray([always('run_bash'), always('write_file'), narrow('git push'), { kind: 'folder', path: '/' }]),
  });

  test('deny wins', () => {
    const { level } = machine();
    const spellings = fc.constantFrom('git push', '/usr/bin/git push -f', `"git" pu''sh`, '\\git  push origin');
    const wrappers = fc.constantFrom('@', 'env A=1 @', 'sudo @', 'A=1 @', 'nohup @', 'timeout 5 @', 'command @');
    const places = fc.constantFrom(
      'ls; @',
      '@ | cat',
      'echo "$( @ )"',
      '( @ )',
      'if true; then @; fi',
      'cat <( @ )',
      'sh',
    );
    const within = (inner, place) =>
      place === 'sh' ? `bash -c '${inner.replaceAll("'", `'\\''`)}'` : place.replace('@', () => inner);
    fc.assert(
      fc.property(
        settings,
        spellings,
        wrappers,
        fc.array(places, { maxLength: 3 }),
        (setting, push, wrapper, around) => {
          const deny = ['run_bash:git push', 'write_*:src'];
          expect(level([wrapper, ...around].reduce(within, push), { ...setting, deny })).toBe('refused');
          expect(level(write('a', 'src/lib/../b.ts'), { ...setting, deny })).toBe('refused');
        },
      ),
    );
  });

  test('no spelling of a protected path opens it', () => {
    const { level, link, real, root, cwd, write: make } = machine();
    make('app/.git/config');
    link('app/up', root);
    link('app/deep', real('src/lib'));
    const targets = ['home/.ssh/id_rsa', 'home/.nodgate/config.json', 'app/.git/config', 'home/.aws/new'];
    for (const [index, target] of targets.entries()) link(`app/link${index}`, join(root, target));
    const ways = [
      (target) => join(root, target),
      (target) => relative(cwd, join(root, target)),
      (target) => `~/../${target}`,
      (target) => `up/app/up/${target}`,
      (target) => `deep/../../../${target}`,
      (target) => `../${target.replace(/\/\.\w+/, (name) => name.toUpperCase())}`,
      (target) => `link${targets.indexOf(target)}`,
    ];
    const spellings = fc
      .tuple(fc.constantFrom(...targets), fc.constantFrom(...ways), fc.constantFrom('/', '//', '/./'))
      .map(([target, way, slash]) => ({ target, path: way(target).replaceAll('/', slash) }));
    const writes = fc.constantFrom('echo x > @', 'ls | tee -a @', 'cp notes.txt @', 'sed -i s/a/b/ @', 'sudo touch @');
    fc.assert(
      fc.property(settings, spellings, writes, (setting, { target, path }, command) => {
        const reads = target.includes('.nodgate') ? [read(path), `cat ${path}`] : [];
        for (const call of [write(path), command.replace('@', path), ...reads]) {
          expect(level(call, setting), String(call)).toBe('refused');
        }
      }),
      { numRuns: 200 },
    );
  });
});

test('a bare name in a rule for any tool is a file to commands too, if there is such a file', () => {
  const { expectAll, write: save } = machine();
  save('app/secrets/key');
  expectAll('refused', [read('secrets/key'), 'cat secrets/key', 'rm -r secrets', 'grep -r x .'], {
    deny: ['*:secrets'],
  });
  expectAll('runs', ['grep -r x .', 'cat sudoers.md'], { deny: ['*:sudo'] });
  expectAll('runs', ['cat secrets/key'], { deny: ['run_bash:secrets'] });
});

test('a denied file in a repository stops the git commands that could show it, and no others', () => {
  const { expectAll, judge, write: save } = machine({ repository: true });
  save('app/.env');
  const rules = { deny: ['*:.env'] };
  expectAll('runs', ['git status -sb', 'git log --oneline --stat -5', 'git diff --stat', 'git branch -a'], rules);
  const showing = [
    'git diff',
    'git diff --cached',
    'git log -p',
    'git log -Skey',
    'git show',
    'git status -v',
    'git diff --stat -U1',
  ];
  expectAll('refused', showing, rules);
  expectAll('refused', ['git diff --submodule', 'git grep -r key'], { ...rules, mode: 'full-auto' });
  expectAll('runs', ['git describe --tags', 'git stash list', 'git rev-list --count HEAD', 'git shortlog -sn'], rules);
  expectAll('asks', ['git commit -m x'], rules);
  expect(judge('git diff', rules).reason.en).toMatch(/all of .*app.*denies a part/);
});

test('unpacking into the home folder asks each time, whatever is allowed, and into a protected one is refused', () => {
  const { expectAll } = machine();
  const calls = [
    'tar xzf logs.tgz -C ~',
    'unzip logs.tgz -d ~',
    'wget -P ~ http://example.com/a',
    'cd ~ && unzip a.zip',
    'cd ~ && curl -O http://example.com/a',
  ];
  expectAll('each', calls, { added: ['~'], allow: ['run_bash'], grants: [always('run_bash')] });
  expectAll('runs', calls, { mode: 'full-auto' });
  expectAll(
    'refused',
    [
      'tar xzf logs.tgz -C ~/.ssh',
      'tar xf logs.tgz -C ~ .ssh/config',
      'unzip logs.tgz .nodgate/config.json -d ~',
      'wget -P ~ http://example.com/.netrc',
      'unzip logs.tgz -d ~; rm -r ~',
    ],
    { mode: 'full-auto' },
  );
});

test('a denied file or a read-only folder does not stop a download beside it', () => {
  const { expectAll } = machine();
  const download = (name) => `wget 'http://example.com/${name}'`;
  expectAll('asks', [download('a.zip'), 'unzip a.zip'], { deny: ['*:notes.txt'] });
  expectAll('refused', [download('notes.txt?from=a/b'), 'unzip a.zip notes.txt'], { deny: ['*:notes.txt'] });
  expectAll('each', [download('a.zip')], { readOnly: ['src'] });
  expectAll('refused', ['unzip a.zip -d src', 'unzip a.zip src/a.ts'], { readOnly: ['src'] });
});
