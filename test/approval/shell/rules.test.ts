import { expect, test } from 'vitest';
import { lines, makeWorld } from './world.ts';

test('a line is split into its commands as they were written', () => {
  expect(makeWorld().analyse('npm  "test" 2>&1 | ./tail *.log\nls')).toMatchObject({
    plain: true,
    opaque: false,
    commands: [
      { words: ['npm', 'test'], readOnly: false, family: 'npm test' },
      { words: ['./tail', '*.log'], readOnly: false },
      { words: ['ls'], readOnly: true },
    ],
  });
});

test('a wrapper is one command, whatever is behind it', () => {
  const { plain, commands } = makeWorld().analyse(`bash -c 'for f in a; do rm $f; done'`);
  expect([plain, commands.map(({ words }) => words[0])]).toEqual([true, ['bash']]);
});

test('nothing is read-only after a command that changes the shell', () => {
  expect(makeWorld().analyse('hash -p ./x ls; ls').commands[1].readOnly).toBe(false);
});

test('a denied command is seen wherever it stands', () => {
  const { analyse } = makeWorld();
  const hidden = lines`
    /usr/bin/git push
    g"i"t pu\sh
    $'\x67it' push
    {git,push}
    GIT push
    git -C src -c a.b=c --no-pager push
    A=1 git push
    x=git; $x push
    export A=$(git push)
    echo "\${x:-\`git push\`}"
    cat <<EOF⏎$(git push)⏎EOF
    bash <<'EOF'⏎git push⏎EOF
    sh <<< 'git push'
    f() { git push; }
    case a in a) git push;; esac
    until git push; do :; done
    time git push &
    sudo -u root -E env -i A=1 nohup nice -n 5 timeout -s KILL 5 git push
    doas command exec git push
    env -S 'git push'
    eval git "push"
    watch -n1 'git push'
    su root -c 'git push'
    bash -euo pipefail -lc 'git push'
    trap 'git push' EXIT
    flock lock -c 'git push'
    echo a | xargs -n1 git push
    find . -exec sh -c 'git push' \;
  `;
  const pushes = ([name, first]) => name === 'git' && first === 'push';
  expect(hidden.filter((command) => !analyse(command).ruleCandidates.some(pushes))).toEqual([]);
  expect(analyse('kubectl -n web delete pod').ruleCandidates).toContainEqual(['kubectl', 'delete', 'pod']);
  expect(['echo git push', 'git -C push status'].filter((each) => analyse(each).ruleCandidates.some(pushes))).toEqual(
    [],
  );
});

test.each([
  ['$(which git) push', [undefined, 'push']],
  ['gi? push', [undefined, 'push']],
  ['git $x', ['git', undefined]],
  ['git -c alias.p=push p', ['git', undefined]],
  ['echo push | xargs git', ['git', undefined]],
  ['xargs -I% % push', [undefined, 'push']],
  ['cat notes.txt | sh', [undefined]],
  ['eval "echo $x"', [undefined]],
])('%s mentions a word that is known only at run time', (command, words) => {
  expect(makeWorld().analyse(command).ruleCandidates).toContainEqual(words);
});

test('the narrow button names a program and its subcommand', () => {
  const { analyse } = makeWorld();
  const offered = ['npm test', 'npm run build', 'git commit', 'cargo run', 'make lint', './gradlew check', 'pytest'];
  expect(offered.map((name) => analyse(`${name} -x y`).commands[0].family)).toEqual(offered);
});

test('the narrow button names a runner together with its tool', () => {
  const { analyse } = makeWorld();
  const cases = lines`
    npx vitest run => npx vitest
    npx -y tsc -p tsconfig.json => npx tsc
    npx playwright test --headed => npx playwright test
    npm exec -- eslint --fix . => npm exec eslint
    npm exec jest -- -u => npm exec jest
    pnpm exec prettier -w . => pnpm exec prettier
    bunx vitest => bunx vitest
    python3 -m pytest -q => python3 -m pytest
    .venv/bin/python -u -m unittest discover => .venv/bin/python -m unittest
    uv run pytest => uv run pytest
    uv run --frozen python -m mypy src => uv run python -m mypy
    poetry run ruff check => poetry run ruff
    uvx black . => uvx black
    bundle exec rspec spec => bundle exec rspec
    npm test && npm run fmt => npm test,npm run fmt
  `.map((line) => line.split(' => '));
  const families = (command) => analyse(command).commands.map(({ family }) => family);
  expect(cases.map(([command]) => [command, families(command).join()])).toEqual(cases);
});

test('the narrow button is never offered for what runs or destroys anything', () => {
  const { analyse } = makeWorld();
  const never = lines`
    bash x.sh
    python3.12 x.py
    /usr/bin/node x.js
    sudo ls
    npx x
    npm exec x
    npm run
    npx -p evil vitest
    npx --package=evil vitest
    npx -c evil vitest
    npx vitest@npm:evil
    npx pytest
    npx playwright install
    npm exec vitest --package=evil
    bunx vitest --package evil
    python3 -m pip install x
    python3 -c pytest
    python3 x.py -m pytest
    uv run x.py
    uv run --with evil pytest
    uv run python -c pytest
    uvx --from evil ruff
    bundle exec ruby x.rb
    docker run x
    docker compose exec web sh
    git -C x commit
    git reset --hard
    rm x
    find . -delete
    awk -f x
    kill 1
    service web stop
    zfs destroy tank
    ./deploy.sh 'a b'
    $x test
  `;
  expect(never.filter((command) => analyse(command).commands[0].family)).toEqual([]);
});

test.each([
  ['a megabyte', `echo ${'a '.repeat(500_000)}`],
  ['deep substitutions', `${'echo $('.repeat(5000)}ls${')'.repeat(5000)}`],
  ['deep groups', `${'{ '.repeat(9000)}ls${'; }'.repeat(9000)}`],
  ['deep wrappers', `${'env '.repeat(5000)}ls`],
  ['deep evals', `${'eval '.repeat(20_000)}ls`],
  ['a brace bomb', `echo ${'{a,b}'.repeat(40)}`],
  ['a long sequence', 'echo {1..99999999}'],
  ['ever more folders', Array.from({ length: 40 }, (_, index) => `cd d${index}`).join('; ')],
  ['a syntax error', 'echo $(if)'],
  ['thousands of here-documents', `cat ${'<<E '.repeat(30_000)}`],
  ['a target that bash expands twice', `echo >&'$(git push)'`],
  ['a null byte', 'ls\0; rm x'],
  ['an unknown flag of a wrapper', 'sudo --odd x git push'],
])('%s is opaque', (_, command) => {
  expect(makeWorld().analyse(command)).toMatchObject({ opaque: true, plain: false });
});
