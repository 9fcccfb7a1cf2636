import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hereDocumentOutput } from '../../../src/approval/shell/words/here-document.ts';
import { lines, makeWorld } from './world.ts';

const substitution = (body, opening = "<<'EOF'") => `$(cat ${opening}\n${body}\nEOF\n)`;

const AWKWARD = ['- `a` (b) "c" $(rm x) $HOME * {a,b} \\n', '1) don\'t "'];

test.each(['Fix the cart\n\n修复购物车', ...(process.platform === 'darwin' ? [] : AWKWARD)])(
  'a quoted here-document is one literal word: %j',
  (body) => {
    expect(makeWorld().analyse(`git commit -m "${substitution(body)}"`)).toMatchObject({
      plain: true,
      commands: [{ words: ['git', 'commit', '-m', body], family: 'git commit' }],
      ruleCandidates: expect.arrayContaining([['cat']]),
    });
  },
);

test('any other substitution stays unknown', () => {
  const { analyse } = makeWorld();
  const others = lines`
    show $(cat <<'EOF'⏎a⏎EOF⏎)
    show "$(cat <<EOF⏎$(touch f)⏎EOF⏎)"
    show "$(cat notes.txt <<'EOF'⏎a⏎EOF⏎)"
    show "$(cat <<'EOF' | sh⏎a⏎EOF⏎)"
    show "$(cat <<'EOF' >f⏎a⏎EOF⏎)"
    show "$(cat <<'EOF'⏎a⏎EOF⏎touch f⏎)"
    show "$(cat <<'EOF'⏎EOF⏎touch f⏎EOF⏎)"
    show "$(cat <<'EOF'⏎EOF)"; touch f; "⏎EOF⏎)"
    show "$(./cat <<'EOF'⏎a⏎EOF⏎)"
  `;
  expect(others.filter((command) => analyse(command).plain)).toEqual([]);
});

test('the word is unknown if `cat` may be something else', () => {
  const { cwd, write, analyse } = makeWorld();
  const command = `git "${substitution('status')}"`;
  write('app/bin/cat');
  const found = [
    ...['cat() { echo push; }', 'hash -p ./x cat', 'PATH=.', 'export PATH=.', 'source x'].map((first) =>
      analyse(`${first}; ${command}`),
    ),
    analyse(`env PATH=. bash <<'END'\n${command}\nEND`),
    analyse(command, { env: { 'BASH_FUNC_cat%%': '() { echo push; }' } }),
    analyse(command, { env: { PATH: `${cwd}/bin:/usr/bin` } }),
  ];
  for (const { ruleCandidates } of found) expect(ruleCandidates).toContainEqual(['git', undefined]);
});

test('where bash may be old, quotes and parentheses must be simple pairs', () => {
  const bodies = ['fix(cart): "a" #1', "don't", ')"; touch f; "(', '(see #1)', '`a`'];
  expect(bodies.filter((body) => hereDocumentOutput(substitution(body), true))).toEqual([bodies[0]]);
});

test('a literal word is the word that bash gives', () => {
  const { cwd, env, analyse } = makeWorld();
  const pieces = [
    ...'()\'"`\\$#;&|<>{},*~! \t\n\n\x01中a',
    'EOF',
    '\nEOF',
    '$(',
    ')"',
    '${',
    '{a,b}',
    '<<',
    'case a in ',
  ];
  const body = fc.array(fc.constantFrom(...pieces), { maxLength: 10 }).map((parts) => parts.join(''));
  const opening = fc.constantFrom("<<'EOF'", '<< "EOF" ', '<<\\EOF', "<<-'EOF'");
  const judged = fc
    .sample(fc.tuple(body, opening), 500)
    .map(([text, start]) => `show "a${substitution(text, start)}" 'b)'`)
    .map((line) => ({ line, ...analyse(line) }))
    .filter(({ plain }) => plain);
  const script = ['show() { printf "%s\\2" "$@"; printf "\\0"; }', ...judged.map(({ line }) => line)].join('\n');
  const output = execFileSync('bash', ['-c', script], { cwd, env, encoding: 'utf8' }).split('\0');
  for (const [index, { line, commands }] of judged.entries()) {
    expect(
      commands.map(({ words }) => words.slice(1)),
      line,
    ).toEqual([output[index].split('\x02').slice(0, -1)]);
  }
  expect(judged.length).toBeGreaterThan(process.platform === 'darwin' ? 50 : 250);
});
