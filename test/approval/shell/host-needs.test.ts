import { expect, test } from 'vitest';
import {
  gitSubcommandsIn,
  hostCommandsIn,
  looksAtMachine,
  onlyHostCommands,
} from '../../../src/approval/shell/host-needs.ts';
import { LOOKS, SYSTEM_LOOKS } from './commands.ts';
import { lines, makeWorld } from './world.ts';

test('a command that cannot work in the sandbox is named, wherever it stands', () => {
  const { analyse } = makeWorld({ repository: true });
  const cases = lines`
    git add -A && git commit -m x && git status && git push => git add, git commit, git push
    for d in a b; do git -C "$d" pull; done => git pull
    echo "$(timeout 5 git fetch)" => git fetch
    bash -c 'npm test && git stash' => git stash
    git tag v1; git branch -D old; git config user.name A => git tag, git branch, git config
    git remote add a b; git worktree add ../x; git apply --index p => git remote, git worktree, git apply
    git init; git clone --depth 1 $URL => git init, git clone
    cd $TMPDIR/x && git push => git push
    sudo docker compose up => sudo, docker
    systemctl restart nginx; pm2 list; crontab -l => systemctl, pm2, crontab
    ssh web uptime; rsync -a dist/ web:/srv; gh pr create => ssh, rsync, gh
    apt-get install -y jq || brew install jq => apt-get, brew
    npm i -g typescript; npm --access=public publish => npm i -g, npm publish
    python3 -m pip install --user x; uv tool install ruff => pip install --user, uv tool install
    kill -9 1234; pkill node; xdg-open a.html => kill, pkill, xdg-open
  `.map((line) => line.split(' => '));
  expect(cases.map(([command]) => [command, hostCommandsIn(analyse(command)).join(', ')])).toEqual(cases);
});

test.each([{}, { TMPDIR: '/var/tmp' }])('reading and ordinary work are not named, with %o', (env) => {
  const { analyse } = makeWorld({ repository: true });
  const ordinary = lines`
    npm install && npm run publish && pytest -q && make && rm -rf dist
    curl localhost:3000; pip install -r requirements.txt; rsync -a src/ out/
    git diff $BASE; git log --odd; git show "$(git rev-parse HEAD)"; git stash list --odd
    git branch --contains $x; git branch -r --sort -committerdate; git tag -l $x; git config --list
    git config --get-regexp a b; git apply fix.patch; git ls-files $x; git submodule status; git commit --help
    git clone --depth 1 https://example.com/a.git "$TMPDIR/a" && git -C "$TMPDIR/a" checkout v1
    git init \${TMPDIR:-/tmp}/a
    cd $TMPDIR && git init a
    d=$(mktemp -d); git init "$d"
    node server.js & sleep 1; kill $!; kill -9 %1; kill -s 9 %1; kill 0
    npm publish --dry-run; npm ls -g; gh --version; echo sudo git push
  `;
  const named = (command) => hostCommandsIn(analyse(command, { env })).length > 0;
  expect([...ordinary, ...LOOKS, ...SYSTEM_LOOKS].filter(named)).toEqual([]);
});

test("a line of host commands is told from one that also runs the project's files", () => {
  const { analyse, cwd, write } = makeWorld({ repository: true });
  const only = lines`
    git add -A && git commit -am 'fix tests' && git push -u origin main 2>&1 | tail -3
    cd src && git status && git pull --rebase
    git config user.name A
    sudo systemctl restart nginx
    sudo apt-get install -y jq
    sudo rm /var/log/old.log
    docker stop web
    gh pr create --fill
    ssh -p 22 web uptime
    npm install -g @scope/tool
    kill 1234
  `;
  const more = lines`
    npm test && git push
    rm notes.txt && git push
    git commit -m "$(./message)"
    ./git push
    GIT_SSH_COMMAND=./x git push
    env GIT_SSH_COMMAND=./x git push
    sudo LD_PRELOAD=./x.so git push
    git -c core.hooksPath=src commit
    git config core.hooksPath src
    git rebase -x 'npm test' main
    git rebase --exe=./x main
    git push --receive-pack=./x
    git bisect run ./x
    git my-alias
    sudo make install
    sudo ./install.sh
    sudo bash install.sh
    sudo apt install ./x.deb
    docker build .
    docker compose up
    docker run -v .:/app node
    kubectl apply -f k.yaml
    npm publish
    npm install -g
    npm install -g .
    pm2 start app.js
    crontab notes.txt
    open app.command
    gh pr checkout 1
    ssh -F config web
    ssh web sh < notes.txt
  `;
  expect([...only, ...more].filter((command) => onlyHostCommands(analyse(command)))).toEqual(only);
  write('app/bin/git');
  expect(onlyHostCommands(analyse('git push', { env: { PATH: `${cwd}/bin:/usr/bin` } }))).toBe(false);
});

test('a look at the machine is told from other reads', () => {
  const { analyse } = makeWorld({ repository: true });
  const looks = [
    'ps aux | grep node',
    'npm start & ss -tlnp',
    'echo $(hostname)',
    'docker ps',
    'df -h',
    'cat /proc/1/stat',
  ];
  const others = ['date', 'which node', 'sleep 1', 'git status', 'node -v', 'docker --version', 'ls', 'docker rm a'];
  expect([...looks, ...others].filter((command) => looksAtMachine(analyse(command)))).toEqual(looks);
});

test('the git subcommands that are not read-only are listed once', () => {
  const line = makeWorld({ repository: true }).analyse(
    'git status; git -C src add .; sudo git commit; git add x; git $x',
  );
  expect(gitSubcommandsIn(line)).toEqual(['add', 'commit']);
});
