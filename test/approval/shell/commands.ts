import { lines } from './world.ts';

/** Everyday looks that touch nothing but files and the process table, so a test may run them. */
export const LOOKS = lines`
  git -c core.quotepath=false status
  tar -tzf logs.tgz
  tar tvf logs.tgz | head
  zcat logs.tgz | wc -c
  unzip -l logs.tgz
  ls
  ls -la
  ls -lah src
  ls -1 src/*.ts
  ls -ltr --color=auto
  ls -R src
  ls -d */
  ls src/{a,b}.ts
  ls 2>/dev/null
  ls missing 2>&1 || echo none
  ls -la | head -20
  ls &>/dev/null && echo ok >&2
  /bin/ls src
  pwd
  pwd; ls⏎ls src # a comment
  cd src && ls
  cd src; cat ../README.md
  cd src/lib && cd .. && wc -l *.ts
  cat README.md
  cat -n src/a.ts src/b.ts
  cat "会议 记录.txt"
  cat 会议\ 记录.txt
  cat -- notes.txt
  cat < notes.txt
  cat <<'EOF'⏎$(not run)⏎EOF
  cat package.json | jq .name
  head -5 notes.txt
  head -n 20 README.md
  head -c100 notes.txt
  tail -n +2 data.csv
  tail -100 app.log | grep ERROR
  tail --lines=3 app.log
  wc -l src/*.ts
  wc -l < notes.txt
  grep "rm -rf" notes.txt
  grep -rn TODO .
  grep -rn TODO src --include='*.ts'
  grep -rniE 'todo|fixme' --exclude-dir=node_modules .
  grep -R TODO src
  grep -A3 -B 2 ERROR app.log
  grep -c '' notes.txt
  grep -v '^#' README.md | grep -v "^$"
  grep -e a -e b notes.txt
  grep -l export src/*.ts
  grep -r /etc/passwd
  grep -o -- -rf notes.txt
  grep a <<< "a b"
  rg TODO
  rg -n -i 'todo' src -g '*.ts'
  rg --files | head
  rg -t ts -C 2 export
  find . -name '*.ts'
  find . -type f -not -path './.git/*' | wc -l
  find src -maxdepth 2 \( -name '*.ts' -o -name '*.js' \) -print
  find . -mtime -1 -size +1k
  find . -path ./node_modules -prune -o -type f -newer README.md -print
  find -L src -type f -printf '%s %p\n' | sort -rn | head
  sed -n '1,20p' README.md
  sed -n 2p notes.txt
  sed -n '/ERROR/,$p' app.log
  sed -n '1p;3p' notes.txt
  sed -n '/a/{p;q}' notes.txt
  sed 's/a/b/g' notes.txt
  sed -E -e 's|^[[:space:]]+||' -e '/^$/d' notes.txt
  awk '{print $1}' notes.txt
  awk -F, 'NR>1 {sum += $2} END {print sum}' data.csv
  awk -F / '$2 > 1 || /a|b/ {print $1}' notes.txt
  awk '{print $1 " -> " $2}' notes.txt
  awk '{n[$1]++} END {for (k in n) printf "%s %d\n", k, n[k]}' notes.txt
  awk -v n=2 'NR==n' notes.txt
  jq . package.json
  jq -r '.scripts | keys[]' package.json
  jq --arg k name '.[$k], .env' package.json
  sort notes.txt | uniq -c | sort -rn | head
  sort -t, -k2,2n data.csv
  uniq -d notes.txt
  cut -d, -f1 data.csv
  cut -d / -f 2 notes.txt
  tr a-z A-Z < notes.txt
  nl -ba src/a.ts | sed -n 1,5p
  tac app.log
  paste -sd, notes.txt
  comm -12 src/a.ts src/b.ts
  column -t -s, data.csv
  xxd -l 16 notes.txt
  od -c notes.txt
  hexdump -C notes.txt
  strings notes.txt
  base64 notes.txt
  iconv -f UTF-8 -t GBK notes.txt
  diff src/a.ts src/b.ts
  diff -u README.md notes.txt
  diff -rq src src/lib
  cmp src/a.ts src/b.ts
  sha256sum README.md
  md5sum src/*.ts
  stat README.md
  stat -c '%s %n' *.txt
  file README.md
  tree -L 2 -I node_modules
  du -sh .
  du -sh * | sort -h
  du -h --max-depth=1
  realpath src
  readlink -f src
  basename src/a.ts .ts
  dirname src/a.ts
  test -f README.md && echo yes
  [ -d src ] && ls src
  echo hello
  echo "$HOME" ~ \${HOME}/x
  echo '$(rm -rf x)' "a > b"
  echo {1..3}
  printf '%s\n' a b
  seq 1 5
  date
  date -u +%Y-%m-%dT%H:%M:%S
  date -d yesterday +%F
  whoami
  id
  uname -a
  hostname
  nproc
  which node git
  command -v git
  type ls
  df -h .
  free -m
  uptime
  ps aux | grep node | grep -v grep
  ps aux --sort=-%mem | head
  ps -ef
  ps -eLf
  ps -efww --forest
  ps -eo pid,comm --sort -rss
  ps -p 1 -o comm=
  pgrep -af node
  node --version
  bash --version
  git --version
  git status
  git status -sb
  git status --porcelain=v1 -uall
  git log | head -5
  git log --oneline -10
  git log --graph --decorate --all -n 5
  git log -p -1 -- src/a.ts
  git log --since='2 weeks ago' --author=A --pretty=format:'%h %an %s'
  git log -S export --stat
  git log HEAD@{0}..HEAD@{0}
  git --no-pager diff
  git diff --cached --name-only
  git diff HEAD~0 --stat -- src/*.ts
  git diff main...HEAD -U5
  git show HEAD:README.md
  git show --stat HEAD
  git -C src status
  cd src && git log -3 .
  git branch
  git branch -avv
  git branch --show-current
  git branch --contains HEAD
  git tag -l 'v*' --sort=-creatordate
  git remote -v
  git blame -L 1,1 src/a.ts
  git grep -n TODO
  git ls-files | wc -l
  git rev-parse --abbrev-ref HEAD
  git rev-list --count HEAD
  git describe --tags --always
  git shortlog -sn HEAD
  git stash list
  git reflog -5
  git worktree list
  git config user.name
`;

/** Everyday looks that ask a service or go over the whole machine: judged, never run. */
export const SYSTEM_LOOKS = lines`
  sleep 25
  sleep 0.5 && sleep 2m
  vmstat 1 3
  last -5
  mount | grep ext4
  timedatectl
  ifconfig -a
  dpkg -l | grep nginx
  df -h
  df -h /
  systemctl status nginx
  systemctl --user status nodgate --no-pager -l
  systemctl is-active nginx
  systemctl list-units --type=service --state=running
  systemctl --failed
  journalctl -u nginx -n 50 --no-pager
  journalctl -xe
  journalctl -b -1 -p err --since '1 hour ago'
  docker ps -a
  docker ps --format '{{.Names}}'
  docker images
  docker logs --tail 100 web
  docker stats --no-stream
  docker volume ls
  ss -tlnp
  netstat -tulpn
  lsof -i :3000
  ip -br addr
  top -bn1 | head -15
  lsblk
  lscpu
  dmesg -T | tail
  nvidia-smi
  python3 --version
  npm -v
  java -version
  cargo --version
`;

/** Everyday looks that get a card all the same. They count against the share that must pass. */
export const LOOKS_THAT_ASK = lines`
  find . -name '*.ts' | xargs wc -l
  find . -name '*.ts' -exec grep -l TODO {} +
  for f in src/*.ts; do wc -l "$f"; done
  echo $PATH
  docker compose ps
  go version
`;

/** Each of these writes, runs something else, hangs, uses the network or shows what it should not. Never run. */
export const NOT_LOOKS = lines`
  git -c core.quotepath=false -c core.pager=x log
  git -c core.quotepath status
  tar -xzf logs.tgz
  tar -tf logs.tgz --to-command=x
  tar -tIf x logs.tgz
  tar -tf host:logs.tgz
  tar -tf ../outside/secret.txt
  zcat logs
  zcat -f ../outside/secret.txt
  unzip logs.tgz
  unzip -l '*.tgz'
  vmstat 1
  mount -a
  mount /mnt
  timedatectl set-ntp off
  hostnamectl set-hostname x
  ifconfig eth0 down
  dpkg --purge x
  dpkg -l --admindir=/x
  rm notes.txt
  mv notes.txt n
  cp notes.txt n
  touch n
  mkdir n
  chmod +x notes.txt
  ln -s notes.txt n
  dd if=notes.txt of=n
  ls | tee n
  npm test
  npm --version install
  node -v -e 1
  python3 -c 'print(1)'
  curl example.com
  echo hi > f
  echo hi >> f
  echo hi >| f
  echo hi &> f
  echo hi >& f
  echo hi 2> f
  > f
  cat <> f
  cat <<EOF > f⏎x⏎EOF
  echo x 1<notes.txt >/dev/stdout
  echo x <notes.txt >/dev/stdin
  echo x <notes.txt 1>&0 >/dev/stdout
  echo x > /dev/tcp/example.com/80
  cat < /dev/tcp/example.com/80
  ls {fd}>/dev/null
  ls; rm f
  ls && rm f
  ls || rm f
  ls⏎rm f
  ls | sh
  ls &
  ls $(touch f)
  ls "$(touch f)"
  ls \`touch f\`
  ls "$\⏎(touch f)"
  ls <(touch f)
  ls > >(cat)
  ls \${x:-$(touch f)}
  ls \${HOME:=x}
  ls $((x=1))
  ls $[x=1]
  ls {a,$(touch f)}
  ls [$(touch f)]
  ls $HOME{a,b}
  echo {$,}API_TOKEN
  echo $API_TOKEN
  echo $"hello"
  cat <<EOF⏎$(touch f)⏎EOF
  cat <<EOF⏎\`touch f\`⏎EOF
  cat <<EOF⏎$API_TOKEN⏎EOF
  cat <<EOF⏎E\⏎OF⏎touch f⏎EOF
  cat <<< $API_TOKEN
  PATH=. ls
  LD_PRELOAD=./x.so ls
  PATH=.; ls
  ./ls
  src/ls
  /bin/../tmp/ls
  l?
  ls() { rm f; }; ls
  (rm f)
  { rm f; }
  if true; then rm f; fi
  while true; do :; done
  coproc ls
  [[ -v 'a[$(touch f)]' ]]
  test -v 'a[$(touch f)]'
  printf -v PATH .
  printf '%n' PATH
  ls 'unclosed
  ls |
  ls --unknown
  constructor
  env
  env rm f
  printenv
  set
  export
  sudo ls
  command rm f
  bash -c ls
  xargs rm
  eval ls
  source notes.txt
  find . -delete
  find . -name x -delete
  find . -exec rm {} \;
  find . -execdir ls {} +
  find . -ok rm {} \;
  find . -fprint f
  find . -fprintf f %p
  find . -fls f
  find -files0-from notes.txt
  find . -{print,delete}
  sed -i s/a/b/ f
  sed -ni p f
  sed s/a/b/ f --in-place
  sed --in-pl s/a/b/ f
  sed -n 'w f' notes.txt
  sed -n 'p;w f' notes.txt
  sed 's/a/b/w f' notes.txt
  sed 's/a/b/e' notes.txt
  sed 's/[/]/b/w f/' notes.txt
  sed '1e touch f' notes.txt
  sed 'r ../outside/secret.txt' notes.txt
  sed -e p -e 'W f' notes.txt
  sed 'w f' -e p
  sed -f notes.txt notes.txt
  sed ':a;ba' notes.txt
  awk 'BEGIN {system("touch f")}'
  awk '{print > "f"}' notes.txt
  awk '{printf "x" >> "f"}' notes.txt
  awk '{print | "sh"}' notes.txt
  awk '/"/ {print > "f"} /"/' notes.txt
  awk 'BEGIN {"id" | getline}'
  awk 'BEGIN {print ENVIRON["API_TOKEN"]}'
  awk 'BEGIN {ARGV[1]="../outside/secret.txt"; ARGC=2} 1'
  awk 'BEGIN {while (1) {}}'
  awk 'BEGIN {for (;;) {}}'
  awk -f notes.txt
  awk -i inplace 1 notes.txt
  awk 1 /inet/tcp/0/example.com/80
  jq -n env
  jq -n '$ENV.API_TOKEN'
  jq -n '"\(env)"'
  jq -n 'import "x" as $x; $x'
  jq -n 'repeat(1)'
  jq -f notes.txt
  jq -n --rawfile a ../outside/secret.txt '$a'
  sort -o f f
  sort -ro f f
  sort notes.txt -of
  sort --output=f f
  sort --out=f f
  sort --compress-prog=x f
  sort --files0-from=notes.txt
  uniq notes.txt f
  uniq *.txt
  xxd notes.txt f
  xxd -r notes.txt
  xxd -cols 8 notes.txt f
  iconv -o f notes.txt
  base64 -o f notes.txt
  tree -o f
  tree -Lo 1 f
  tree -R
  file -C -m notes.txt
  file -f notes.txt
  sha256sum -c notes.txt
  wc --files0-from=notes.txt
  strings @notes.txt
  rg --pre x y
  rg --pre=x y
  rg -z x
  rg --hostname-bin=x y
  grep -f ../outside/secret.txt notes.txt
  grep -e x ../outside/secret.txt
  grep -r x ..
  grep *
  diff --from-file=../outside/secret.txt notes.txt
  head notes.txt -n ../outside/secret.txt
  tail -f app.log
  tail -F app.log
  tail -5f app.log
  tail +1f app.log
  tail --follow app.log
  cat /dev/zero
  cat /dev/stdout
  LS
  cat ~/.ssh/id_rsa
  cat ~root/x
  cat ../*/secret.txt
  cat /dev/stdin/../outside/secret.txt < .
  echo ~/.ssh/*
  cd && ls
  cd - && ls
  cd .. && cat outside/secret.txt
  sleep 301
  sleep 6m
  sleep 1h
  sleep 200 200
  sleep infinity
  yes
  seq inf
  date -s 2020-01-01
  date 010100002020
  date -f ../outside/secret.txt
  hostname other
  free -s 1
  vmstat 1
  top
  top -b
  ps e
  ps auxe
  ps -E
  ps -ex
  ps -ef -o cmd
  ps -eo environ
  ss -K
  lsof -i @example.com
  ip link set eth0 down
  ip route flush all
  dmesg -C
  nvidia-smi -r
  systemctl restart nginx
  systemctl -H host status
  systemctl status -H host
  systemctl show nginx
  journalctl -f
  journalctl --vacuum-time=1s
  journalctl --rotate
  docker rm web
  docker run alpine
  docker inspect web
  docker logs -f web
  docker stats
  docker -H tcp://host ps
  docker volume prune
  git commit -m x
  git -C repo commit
  git add .
  git push
  git fetch
  git checkout .
  git clean -fd
  git stash
  git stash pop
  git stash -- list
  git config user.name --get
  git config user.password
  git stash list -- --output=f
  git branch new
  git branch -D main
  git branch -m other
  git branch -v new
  git branch --set-upstream-to=x
  git tag v1
  git tag -d v1
  git remote add a b
  git remote -v update
  git remote show origin
  git config user.name x
  git config --list
  git config --unset user.name
  git reflog expire --all
  git reflog delete HEAD@{0}
  git symbolic-ref HEAD refs/heads/x
  git worktree add x
  git diff --output=f
  git log --output f
  git log --format --output=f
  git diff --ext-diff
  git diff /dev/null ../outside/secret.txt
  git diff --no-index src ../outside
  git log --show-signature
  git log --format=%G?
  git blame --contents ../outside/secret.txt README.md
  git grep -O x
  git grep -f ../outside/secret.txt
  git -c core.fsmonitor=x status
  git --git-dir=x log
  git --exec-path=. status
  git -p log
  git status --help
  git st
`;
