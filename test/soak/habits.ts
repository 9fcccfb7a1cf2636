// What each owner keeps doing. A habit checks what only it can know, and the audit checks the rest.
import { mkdirSync, readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { visit } from '../fakes/mcp-oauth.ts';
import { linkIn, use } from '../features/mcp-client/journey-support.ts';
import { filesHolding } from '../journeys/forget-support.ts';
import { bash } from '../journeys/kit.ts';
import { KEPT_AS_UNSURE, tasksIn } from './reading.ts';

const KINDS = ['talk', 'talk', 'read', 'run', 'run', 'run twice', 'delegate'];
const ROUNDS_PER_SESSION = 5;
const FULL_AUTO = '/mode full-auto';

/** A round that resolves to false was set aside. A new session then keeps a repeat of that notice from the next round. */
async function repeat(owner, crowd, settings, round) {
  for (const command of settings) owner.say(command);
  for (let rounds = 1; crowd.asking; rounds++) {
    const isAnswered = await round();
    if (isAnswered === false || rounds % ROUNDS_PER_SESSION === 0) await owner.renew(...settings);
    await owner.pause(200);
  }
}

function ownProject({ user }, { world }) {
  const folder = world.path(`../project-${user}`);
  mkdirSync(folder);
  return folder;
}

function plainTask(owner, crowd) {
  const run = () => crowd.reply('runs a command', crowd.command());
  const steps = {
    talk: () => [],
    read: () => [() => crowd.reply('reads', call('read_file', { path: 'note' }))],
    run: () => [run],
    'run twice': () => [() => crowd.reply('runs two', crowd.command(), crowd.command())],
    delegate: () => {
      // A late result quotes its call to the parent. The line break is escaped there, and so cues no script.
      const task = `Do this:\npart ${crowd.sent}.`;
      crowd.script(task, run, 'The part is done.');
      return [() => crowd.reply('delegates', call('delegate', { tasks: [{ task, title: 'A part' }] }))];
    },
  }[owner.dice.pick(KINDS)]();
  return crowd.task(...steps);
}

export function chatting(owner, crowd) {
  const ask = () => owner.ask(plainTask(owner, crowd));
  // Some write again without waiting, which joins the turn wherever it has got to.
  return repeat(owner, crowd, [], () => Promise.all([ask(), owner.dice.chance(0.15) && owner.pause(600).then(ask)]));
}

/** Has a command and a file tool change a project, and then undoes and redoes that. */
export function undoing(owner, crowd) {
  const { world } = crowd;
  const folder = ownProject(owner, crowd);
  const contents = () => readdirSync(folder).map((name) => [name, world.read(`${folder}/${name}`)]);
  return repeat(owner, crowd, [FULL_AUTO, `/project ${folder}`], async () => {
    const mark = crowd.sent;
    for (const name of ['a', 'b', 'c', 'd']) world.write(`${folder}/${name}`, 'mine\n');
    const before = contents();
    const edits = ['c', 'd'].map((path) => ({ path, old_text: 'mine', new_text: `edited ${mark}` }));
    const task = crowd.task(() =>
      crowd.reply('changes files', bash(`echo ${mark} | tee a e; sleep 0.2; rm b`), call('edit_files', { edits })),
    );
    const isAnswered = await owner.ask(task);
    const after = contents();
    if (String(after) === String(before)) return isAnswered;

    const report = (verb, more = '') => new RegExp(`${verb}: “${task.name}”${more}`);
    const { text } = await owner.command('/undo', report('[uU]ndone'));
    // A command that a kill cut off may have written after the gateway's last sign of life.
    const isUnsure = text.includes(KEPT_AS_UNSURE) || text.includes('no file that can be put back');
    if (isUnsure) await owner.command('/undo all', report('[uU]ndone', `(?![^]*${KEPT_AS_UNSURE})`));
    expect(contents(), `the files after the undo of ${task.name}`).toEqual(before);
    await owner.command('/redo', report('[rR]edone'));
    expect(contents(), `the files after the redo of ${task.name}`).toEqual(after);
    crowd.count('undos', isUnsure ? 'exactAfterUndoAll' : 'exact');
    return isAnswered;
  });
}

export function startingJobs(owner, crowd) {
  return repeat(owner, crowd, [FULL_AUTO], async () => {
    const file = `jobs/${owner.user}-${owner.said.length}`;
    const command = `echo began >> ../${file}; sleep ${owner.dice.between(0, 3)}; echo ended >> ../${file}; exit 7`;
    const from = owner.app.newestId;
    const task = crowd.task(() => crowd.reply('starts a job', call('run_bash', { command, background: true })));
    const isAnswered = await owner.ask(task);
    const [, id] = /Started as job (\d+)/.exec(task.results[0]?.text) ?? [];
    if (id) {
      const { text } = await owner.sees(new RegExp(`Job ${id} \\(`), from);
      expect([text, crowd.traceOf(file)]).toEqual([expect.stringContaining('exit code 7'), 'began\nended\n']);
    } else expect([undefined, '', 'began\n', 'began\nended\n'], file).toContain(crowd.traceOf(file));
    crowd.count('jobs', id ? 'reported' : 'cutOffAtStart');
    // The turn that the job's end begins may be set aside too.
    return isAnswered && !id;
  });
}

export function watching(owner, crowd) {
  const { world } = crowd;
  return repeat(owner, crowd, [], async () => {
    const name = `watch-${owner.said.length}`;
    const stock = world.path('../stock');
    world.write(stock, 'tea');
    const from = owner.app.newestId;
    const watch = { command: 'cat ../stock', appears: 'tea' };
    const task = crowd.task(() =>
      crowd.reply('makes a watch', call('manage_schedule', { action: 'create', name, every: '10s', watch })),
    );
    const isMade = (await owner.ask(task)) && task.results[0].text.includes('Saved as');
    if (isMade) {
      await owner.sees(new RegExp(`${name} · “tea” has appeared`), from);
      crowd.count('watches', 'changesTold');
      world.write(stock, 'rice');
      await owner.sees(new RegExp(`${name} · “tea” is gone`), owner.say(`/schedules run ${name}`));
      crowd.count('watches', 'changesTold');
    } else await owner.renew();
    const deleted = owner.say(`/schedules delete ${name}`);
    if (isMade) await owner.sees(new RegExp(`Deleted ${name}`), deleted);
  });
}

/** The agent does as it is told, every time. So only the gateway can keep a command from running twice. */
export function usingEngine(agent) {
  return (owner, crowd) => {
    const commands = new Map();
    agent.unscripted = async (prompt) => {
      const { session, text } = prompt;
      const heard = tasksIn(text).at(-1);
      session.task = heard ?? session.task;
      if (heard || text.includes('Make exactly this call')) await prompt.bash(commands.get(session.task));
      if (!prompt.isCancelled) prompt.say(crowd.numbered(`answers ${session.task}`));
    };
    return repeat(owner, crowd, ['/engine fake'], async () => {
      const name = crowd.taskName();
      commands.set(name, crowd.commandLine());
      const isAnswered = await owner.ask({ name });
      crowd.count('engineTasks', isAnswered ? 'answered' : 'setAside');
      return isAnswered;
    });
  };
}

export async function forgetting(owner, crowd) {
  // In a shared project, the checkpoints of other sessions would hold the file too.
  const folder = ownProject(owner, crowd);
  while (crowd.asking) {
    const word = `zebrafish${owner.said.length}x`;
    for (const command of [FULL_AUTO, `/project ${folder}`]) owner.say(command);
    const write = call('write_file', { path: 'forgotten', content: word });
    await owner.ask(
      crowd.task(() => crowd.reply('writes', write)),
      word,
    );
    const question = await owner.command('/forget', /Delete session \w+ for good/);
    const [, code] = /Delete session (\w+)/.exec(question.text);
    owner.press(question, `Delete ${code}`);
    await owner.sees(new RegExp(`${code} is deleted`), question.id);
    expect(filesHolding(crowd.world.home, word)).toEqual([]);
    crowd.count('forgotten', 'erased');
  }
}

/** Signs in, and then calls a tool with a token that has ended. Its codes and refresh tokens work once. */
export function signingIn({ provider, notes }) {
  /** The login server's last answer was on its way at a kill, so its token has never been used. */
  const isTokenLost = (owner, killsBefore) =>
    owner.kills.length > killsBefore && !provider.presented.has(provider.issued.at(-2));

  async function signIn(owner, crowd) {
    const [kills, issued] = [owner.kills.length, provider.issued.length];
    const address = await visit(linkIn(await owner.command('/mcp login s', /copy its address/)));
    const { text } = await owner.command(address, /Signed in to s|Could not sign in/);
    const isSignedIn = text.includes('Signed in');
    if (!isSignedIn) expect([provider.issued.length > issued, isTokenLost(owner, kills)], text).toEqual([true, true]);
    crowd.count('oauth', isSignedIn ? 'signedIn' : 'codeLostInFlight');
    return isSignedIn;
  }

  return (owner, crowd) => {
    let isSignedIn = false;
    return repeat(owner, crowd, [FULL_AUTO], async () => {
      while (!isSignedIn) isSignedIn = await signIn(owner, crowd);
      const kills = owner.kills.length;
      provider.tokens.clear();
      notes.length = 0;
      const task = crowd.task(() => crowd.reply('calls a tool', use('say')));
      const isAnswered = await owner.ask(task);
      const result = task.results[0]?.text ?? '';
      expect(result === '{}' ? [1] : [0, 1], `calls to the server in ${task.name}`).toContain(notes.length);
      if (result.includes('/mcp login')) {
        expect(isTokenLost(owner, 0), `the sign-in was lost in ${task.name}: ${result}`).toBe(true);
        crowd.count('oauth', 'refreshLostInFlight');
      } else if (result === '{}') crowd.count('oauth', 'refreshed');
      else expect(owner.kills.length, result).toBeGreaterThan(kills);
      isSignedIn = !result.includes('/mcp login') && owner.dice.chance(0.7);
      return isAnswered;
    });
  };
}
