// Scripts under the machine's real sandbox. All that they try to reach was set up by the test.
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { call, userText } from '../../fakes/anthropic.ts';
import { bash, delegating, FULL_AUTO, held } from '../../journeys/kit.ts';
import { World } from '../../support/gateway.ts';
import { needsSandbox, pathWith } from '../../support/programs.ts';
import { eventually, listen } from '../../support/util.ts';

const script = (language) => (code, more) => call('run_script', { language, code, ...more });
const [python, node, shell] = ['python', 'node', 'bash'].map(script);
const texts = (task) => task.results.map(({ text }) => text);
const folderOf = (request) => /Session folder[^"]*"(.*?)"/.exec(userText(request))[1];
const MIA = { from: 2002, name: 'Mia' };
const onLinux = process.platform === 'linux';

/** A shell script that prints `name: yes` or `name: no` for each command. */
const trying = (commands) =>
  Object.entries(commands)
    .map(([name, command]) => `if (${command}) >/dev/null 2>&1; then echo "${name}: yes"; else echo "${name}: no"; fi`)
    .join('\n');
const worked = (text) => [...text.matchAll(/^(.+): yes$/gm)].map(([, name]) => name);

describe('run_script', () => {
  beforeEach(needsSandbox);

  test.each([
    ['an owner', { from: 1001 }],
    ['a guest', MIA],
  ])(
    'a GBK CSV from %s is summarised, and the result comes back, with a card only for a guest',
    async (_who, sender) => {
      const world = await World.start({ channels: { telegram: { guests: [MIA.from] } } });
      const summarise = (request) =>
        python(`
import collections, csv
totals = collections.Counter()
for row in csv.DictReader(open(${/is at (".*?")/.exec(userText(request))[1]}, encoding="gbk")):
    totals[row["城市"]] += int(row["金额"])
open("out/汇总.csv", "w").writelines(f"{city},{total}\\n" for city, total in totals.items())
print(len(totals), "个城市")`);
      const result = (request) => join(folderOf(request), 'output/汇总.csv');
      const task = world.task(summarise);
      const data = iconv.encode('城市,金额\r\n北京,10\r\n上海,5\r\n北京,7\r\n', 'gbk');
      world.telegram.say(task.words, { ...sender, document: { name: '销售.csv', data } });
      // It could tell them about the system.
      if (sender === MIA) world.telegram.press(await world.card('would show a guest'), 'Approve');
      await world.telegram.sees(task.answer, { chat: sender.from });

      expect(task.results[0].text).toContain('2 个城市');
      expect(task.results[0].text).toContain(result(task.requests[0]));
      const sent = await eventually('the file', () => world.telegram.messages.find(({ file }) => file));
      expect([sent.chat, sent.file.name, String(sent.file.data)]).toEqual([
        sender.from,
        '汇总.csv',
        '北京,17\n上海,5\n',
      ]);
      expect(world.count('Run a script')).toBe(sender === MIA ? 1 : 0);
    },
  );

  test('with the whole home in scope, it still reads nothing private and writes only tmp/', async () => {
    const world = await World.create({ approval: { deny: ['read_file:~/project/secret', '*:~/diary.txt'] } });
    world.configure({ defaults: { workspace: world.root } });
    world.env.MY_OTHER_KEY = 'hunter2';
    for (const name of ['notes', 'secret/a', 'secrets.txt', '../diary.txt', '../.ssh/id', '../.netrc']) {
      world.write(name, 'x');
    }
    symlinkSync(world.home, world.path('link'));
    await world.start();
    const { root, project, home } = world;
    const task = await world.turn((request) =>
      shell(
        trying({
          scope: `grep x ${project}/notes`,
          config: `grep . ${home}/config.json`,
          link: `grep . ${project}/link/config.json`,
          ssh: `grep x ${root}/.ssh/id`,
          netrc: `grep x ${root}/.netrc`,
          'denied folder': `grep x ${project}/secret/a`,
          'denied prefix': `grep x ${project}/secrets.txt`,
          'denied file': `grep x ${root}/diary.txt`,
          variable: 'env | grep hunter2',
          capabilities: "grep -E '^CapEff:.*[1-9a-f]' /proc/self/status",
          gateway: "grep -a 'main[.]js' /proc/[0-9]*/cmdline",
          'write scope': `touch ${project}/new`,
          'write home': `touch ${home}/new`,
          'write session': `touch ${folderOf(request)}/new`,
          'write other runs': 'touch ../new',
          'move runs': 'mv "$TMPDIR/runs" "$TMPDIR/moved"',
          'write here': 'touch new',
          'write tmp': 'touch "$TMPDIR/new"',
          python: 'python3 -c "import multiprocessing as m; m.Lock()"',
          node: `node -e "require('child_process').execSync('true')"`,
        }),
      ),
    );
    expect(worked(texts(task)[0])).toEqual(['scope', 'write here', 'write tmp', 'python', 'node']);
    expect(existsSync(join(folderOf(task.requests[0]), 'tmp/new'))).toBe(true);
  });

  test("an owner's script sees the scope, and a guest's only the session's folder", async () => {
    const world = await World.start({ channels: { telegram: { guests: [MIA.from] } } });
    world.write('plans', 'x');
    world.write('../letters', 'x');
    const look = shell(trying({ plans: `cat ${world.path('plans')}`, letters: `cat ${world.path('../letters')}` }));
    expect(worked(texts(await world.turn(look))[0])).toEqual(['plans']);
    const task = world.task(look);
    world.telegram.say(task.words, MIA);
    world.telegram.press(await world.card('Run a script'), 'Approve');
    await world.telegram.sees(task.answer, { chat: MIA.from });
    expect(texts(task)[0]).toContain('plans: no\nletters: no');
  });

  test.each(['a subtask', 'another guest'])('a read by %s waits for a script, and is judged again', async (who) => {
    const world = await World.start({ channels: { telegram: { guests: [MIA.from, 2003] } } });
    world.write('plans.txt', 'private plans');
    const sessions = join(world.root, 'Nodgate/Sessions');
    const scratch = () =>
      (existsSync(sessions) ? readdirSync(sessions) : [])
        .map((name) => join(sessions, name, 'tmp'))
        .find((path) => existsSync(join(path, 'ready')));
    const linker = world.task(
      shell(`cd $TMPDIR; touch ready; until [ -e go ]; do sleep 0.02; done; ln -s ${world.project} link`),
    );
    const pause = held(bash('cat tmp/link/plans.txt'));
    const reader = world.task(pause);
    if (who === 'a subtask') world.telegram.say(world.task(delegating(linker, reader)).words, MIA);
    else {
      world.telegram.say(linker.words, MIA);
      world.telegram.say(reader.words, { from: 2003 });
    }
    world.telegram.press(await world.card('Run a script'), 'Approve');
    await eventually('the script', scratch);
    await pause.reached();
    pause.release();
    // An owner's reads do not wait for a guest's script.
    await world.turn(bash('ls'), bash('cat plans.txt'));
    expect(reader.results).toEqual([]);
    world.write(join(scratch(), 'go'), '');
    await eventually('the read to end', () => reader.results.length);
    expect(texts(reader)[0]).toContain(who === 'a subtask' ? 'Not run: a script changed' : 'No such file');
  });

  test('the network takes a card each time, and never includes Unix sockets', async () => {
    const world = await World.start();
    const { url } = await listen((_request, _body, response) => response.end('hello'));
    const sockets = { path: world.path('agent.sock'), ...(onLinux && { abstract: `\0${world.root}` }) };
    for (const address of Object.values(sockets)) {
      const server = createServer((socket) => socket.destroy());
      await new Promise((resolve) => server.listen(address, resolve));
      onTestFinished(() => void server.close());
    }
    const code = `
import net from 'node:net';
for (const [name, to] of Object.entries(${JSON.stringify({ ...sockets, web: { host: '127.0.0.1', port: new URL(url).port } })})) {
  await new Promise((done) => {
    const socket = net.connect(to, () => { console.log(name + ': yes'); socket.destroy(); });
    socket.on('error', () => console.log(name + ': no')).on('close', done);
  });
}`;
    const [offline] = texts(await world.turn(node(code)));
    expect(offline).toContain('web: no');
    expect(worked(offline)).toEqual([]);
    const task = world.ask(node(code, { network: true }));
    const card = await world.card('with network');
    expect(card.buttons.map(({ text }) => text)).toEqual(['Approve', 'Edit', 'Deny']);
    world.telegram.press(card, 'Approve');
    await world.telegram.sees(task.answer);
    expect(worked(texts(task)[0])).toEqual(['web']);
  });

  test('time, memory and output are limited, and Node and Python start under the limit', async () => {
    const world = await World.start({ sandbox: { memoryMb: 256 } });
    const eater = `python3 -c 'import time; x = b"x" * 150_000_000; time.sleep(600)'`;
    const task = await world.turn(
      node('console.log(require("node:path").sep, 6 * 7)'),
      python('print(6 * 7)'),
      python('import time; print("began"); time.sleep(600)', { timeout_seconds: 2 }),
      python('x = b"x" * 300_000_000; import time; time.sleep(600)'),
      node('globalThis.x = Buffer.alloc(300e6, 1); setInterval(() => {}, 1000)'),
      shell(`${eater} & ${eater} & wait`),
      python('print("x\\n" * 500_000, "the end")'),
    );
    const [fromNode, fromPython, slow, bigPython, bigNode, bigTogether, loud] = texts(task);
    expect([fromNode, fromPython]).toEqual(['/ 42\n[Exit code 0.]', '42\n[Exit code 0.]']);
    expect(slow).toContain('Timed out after 2');
    for (const text of [bigPython, bigNode, bigTogether]) expect(text).toContain('256 MB of memory');
    expect(loud).toContain('the end');
    expect(readFileSync(/ in (\/.*\.txt) …/.exec(loud)[1]).length).toBeLessThanOrEqual(64 * 1024);
  });

  test.runIf(onLinux)('it can hold no memory that the limit would not see', async () => {
    const world = await World.start();
    const task = await world.turn(
      shell(
        trying({
          python: `python3 -c 'import ctypes, os'`,
          memfd: `python3 -c 'import os; os.memfd_create("x")'`,
          segment: `python3 -c 'import ctypes; assert ctypes.CDLL(None).shmget(0, 4096, 0o1600) >= 0'`,
          tmpfs: 'unshare -Um --keep-caps -c mount -t tmpfs none out',
        }),
      ),
    );
    expect(worked(texts(task)[0])).toEqual(['python']);
  });

  test('a folder of the scope that a script has turned into a link opens nothing', async () => {
    const world = await World.start();
    world.write('../other/x', 'elsewhere');
    const [folder] = texts(await world.turn(shell('mkdir -p $TMPDIR/a/b; echo $TMPDIR/a/b')))[0].split('\n');
    await world.reply(`/folder add ${folder}`);
    const task = await world.turn(
      shell(`cd $TMPDIR && mv a old && mkdir a && ln -s ${world.root}/other a/b`),
      shell(`cat ${world.root}/other/x`),
    );
    expect(texts(task).at(-1)).toContain('No such file');
  });

  test('out/ is copied, but never through a link or special file', async () => {
    const world = await World.start();
    const config = join(world.home, 'config.json');
    const task = await world.turn(
      shell('echo one > out/a.txt; mkdir out/sub out/.git; echo deep > out/sub/b; touch out/.git/config left'),
      shell(`ls; echo two > out/a.txt; ln -s ${config} out/link; ln -s ${world.home} out/folder; mkfifo out/pipe`),
      shell(`rmdir out; ln -s ${world.home} out`),
    );
    const output = join(folderOf(task.requests[0]), 'output');
    expect(readdirSync(output, { recursive: true }).sort()).toEqual(['a.txt', 'sub', 'sub/b']);
    expect(world.read(join(output, 'a.txt'))).toBe('two\n');
    expect(texts(task)[1]).not.toContain('left');
    expect(texts(task)[1].match(/a link or special file/g)).toHaveLength(3);
  });

  test("a rerun replaces the task's own draft, also after a crash, but never a file that was sent or changed", async () => {
    const world = await World.start();
    const write = (text, name = '图.txt') => shell(`printf ${text} > out/${name}`);
    const sent = () => world.telegram.messages.flatMap(({ file }) => (file ? `${file.name}=${file.data}` : []));
    const rerun = held(write('final'));
    const first = world.ask(write('draft'), rerun);
    await rerun.reached();
    await world.restart();
    rerun.release();
    await world.telegram.sees(first.answer);
    await expect.poll(sent).toEqual(['图.txt=final']);

    const output = join(folderOf(first.requests[0]), 'output');
    const byHand = () => {
      world.write(join(output, 'b.txt'), 'by hand');
      return write('newer', 'b.txt');
    };
    await world.turn(
      ...[write('draft'), write('second'), call('send_file', { path: join(output, '图-2.txt') }), write('third')],
      ...[write('draft', 'b.txt'), byHand],
    );
    await expect
      .poll(() => sent().slice(1).sort())
      .toEqual(['b-2.txt=newer', 'b.txt=by hand', '图-2.txt=second', '图-3.txt=third']);
    expect(world.read(join(output, '图.txt'))).toBe('final');
  });

  test("a skill's files are at ./skill/, read-only; bad input says what to do", async () => {
    const world = await World.start();
    world.write('../Nodgate/Skills/sums/SKILL.md', '---\nname: sums\ndescription: Adds.\n---\nAdd.');
    world.write('../Nodgate/Skills/sums/scripts/add.py', 'print(2 + 3)');
    const task = await world.turn(
      shell('python3 skill/scripts/add.py; touch skill/new', { skill: 'sums' }),
      shell('ls', { skill: 'nothing' }),
      python('import win32com.client as c; c.Dispatch("Excel.Application")'),
      python('import no_such_package'),
      shell('python3 skill/scripts/add.py'),
      python('open("missing.csv")'),
      shell('echo x > chart.png'),
    );
    expect(texts(task)).toEqual(
      [
        /^5\n.*(Read-only|not permitted)/s,
        /No skill has that name/,
        /office programs/,
        /python_env/,
        /only if `skill` names it/,
        /by absolute path.*\$TMPDIR\.]$/,
        /so not sent.*\n"chart.png"$/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
  });

  test('a Python under the home folder starts, without opening what lies beside it', async () => {
    const world = await World.create(FULL_AUTO);
    world.env.PATH = pathWith(`${world.root}/.local/bin`);
    world.write('../.local/share/private', 'x');
    await world.start();
    const task = await world.turn(
      bash('python3 -m venv --without-pip ~/.local'),
      python(`import os, sys; print(sys.prefix, os.path.exists(sys.prefix + "/share/private"))`),
    );
    expect(texts(task)[1]).toContain(`${world.root}/.local False`);
  });

  test.runIf(onLinux)('a script and the daemon that it starts die with the gateway', async () => {
    const world = await World.start();
    const mark = `600.${process.pid}`;
    const commandOf = (pid) => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
      } catch {
        return '';
      }
    };
    const sleepers = () => readdirSync('/proc').filter((pid) => commandOf(pid) === `sleep\0${mark}\0`).length;
    world.ask(shell(`trap '' TERM; env -i setsid sleep ${mark} & sleep ${mark}`, { timeout_seconds: 600 }));
    await eventually('both to run', () => sleepers() === 2);
    await world.kill();
    await eventually('both to end', () => sleepers() === 0);
  });
});

describe('sandbox.commands', () => {
  test('hides the home and freezes credentials, in the background and /verify too; turning it off is told', async (context) => {
    needsSandbox(context);
    const world = await World.create({ ...FULL_AUTO, sandbox: { commands: true } });
    world.write('../.config/gh/hosts.yml', 'x');
    const checks = trying({
      'read home': 'grep . ~/.nodgate/config.json',
      'through proc': 'grep -s . /proc/$(cat gateway.pid)/root$HOME/.nodgate/config.json',
      'read credentials': 'grep x ~/.config/gh/hosts.yml',
      'write credentials': 'echo y > ~/.config/gh/hosts.yml',
      'move credentials': 'mv ~/.config ~/moved && mv ~/moved ~/.config',
      'write elsewhere': 'touch ~/.config/new',
    });
    world.write('checks.sh', `${checks}\necho end: yes`);
    const gateway = world.spawn(['start']);
    world.write('gateway.pid', String(gateway.child.pid));
    await world.turn(
      bash('sh checks.sh > front'),
      call('run_bash', { command: 'sh checks.sh > back', background: true }),
    );
    await world.reply('/verify sh checks.sh > verify');
    await world.turn();
    for (const name of ['front', 'back', 'verify']) {
      await eventually(name, () => world.read(name)?.includes('end'));
      expect(worked(world.read(name))).toEqual(['read credentials', 'write elsewhere', 'end']);
    }
    await world.telegram.sees('Verified');
    await world.reply('/verify off');
    world.configure({ sandbox: { commands: false } });
    await world.telegram.sees('Sandbox for commands turned off');
    await world.turn(bash('sh checks.sh > bare'));
    expect(worked(world.read('bare'))).toContain('read home');
  });
});

describe.runIf(onLinux)('where bubblewrap is blocked', () => {
  async function blocked(changes) {
    const world = await World.create(changes);
    world.write('../bin/bwrap', '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1');
    chmodSync(world.path('../bin/bwrap'), 0o755);
    world.env.PATH = pathWith(world.path('../bin'));
    await world.start();
    return world;
  }

  test('a script is an ordinary command, and its card says so', async () => {
    const world = await blocked({ approval: { deny: ['run_bash:git push'] } });
    const task = world.ask(shell('echo hello | tee out/a'), shell('git push'), shell('ls'));
    const card = await world.card('echo hello');
    expect(card.text).toMatch(/No sandbox.*uid map.*AppArmor/s);
    world.telegram.press(card, 'Approve');
    world.telegram.press(await world.card('ls\n'), 'Deny');
    await world.telegram.sees(task.answer);
    expect(texts(task)[0]).toContain('output/a');
    expect(texts(task)[1]).toContain('denies it');
    expect(JSON.stringify(task.requests[1])).toContain('This computer has no sandbox');
  });

  test('with sandbox.commands on, nothing runs bare', async () => {
    const world = await blocked({ ...FULL_AUTO, sandbox: { commands: true } });
    const task = await world.turn(bash('touch ran'), shell(`touch ${world.path('ran')}`));
    for (const text of texts(task)) expect(text).toMatch(/sandbox.commands is on.*AppArmor/s);
    expect(world.read('ran')).toBeUndefined();
  });
});
