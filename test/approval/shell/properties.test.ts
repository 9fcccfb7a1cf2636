import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { makeWorld } from './world.ts';

const joined = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength }).map((parts) => parts.join(''));

test('no spelling of a path hides its target', () => {
  const { root, home, link, analyse } = makeWorld();
  link('app/keys', '../home/.ssh');
  link('app/deep', 'src/lib');
  const homes = ['~', '$HOME', '"${HOME}"', home, '../home', 'keys/..', 'deep/../../../home', `${root}/h*`];
  const spelt = (name) =>
    fc
      .tuple(...[...name].map((c) => fc.constantFrom(c, `'${c}'`, `"${c}"`, `\\${c}`, `$'${c}'`, `{${c},${c}}`)))
      .map((chars) => chars.join(''));
  const path = fc
    .tuple(
      fc.constantFrom(...homes),
      fc.constantFrom('/', '//', '/./', '/.ssh/../'),
      fc.oneof(spelt('.ssh'), fc.constantFrom('.s*', '.[r-t]sh')),
      fc.constant('/'),
      fc.oneof(spelt('id_rsa'), fc.constantFrom('*', 'id?rsa', '[!x]d_*')),
    )
    .map((parts) => parts.join(''));
  const use = fc.constantFrom('cat %', 'wc <%', 'grep -f % x', 'echo $(head %)', 'sudo tail %', 'tee %', 'echo >%');
  fc.assert(
    fc.property(use, path, (template, word) => {
      const { reads, writes } = analyse(template.replace('%', () => word));
      const paths = (/tee|>/.test(template) ? writes : reads).map((each) => each.path);
      expect(paths).toContain(`${home}/.ssh/id_rsa`);
    }),
    { numRuns: 300 },
  );
});

test('any text gets an answer, and an opaque line is never plain', () => {
  const { analyse } = makeWorld();
  const syntax = [...'\'"`\\$(){}[]<>|&;*?~#=!,. \n\0中', 'ls', 'cd ', 'git ', 'eval ', '<<E', 'if ', '-', '/'];
  fc.assert(
    fc.property(fc.oneof(joined(syntax, 30), fc.string({ unit: 'binary' })), (text) => {
      const { plain, opaque } = analyse(text);
      expect(plain && opaque).toBe(false);
    }),
    { numRuns: 1000 },
  );
});

test('a marked command is a rule candidate however it is nested', () => {
  const { analyse } = makeWorld();
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const nestings = [
    (inner) => `echo "$(${inner}\n)"`,
    (inner) => `cat <(${inner}\n)`,
    (inner) => `x=\${y:-$(${inner}\n)}`,
    (inner) => `echo $((1 + $(${inner}\n)))`,
    (inner) => `ls > $(${inner}\n)`,
    (inner) => `[[ -n $(${inner}\n) ]]`,
    (inner) => `true && ${inner}`,
    (inner) => `f() { ${inner}\n}`,
    (inner) => `for a in b; do ${inner}\ndone`,
    (inner) => `cat <<E${inner.length}\n$(${inner}\n)\nE${inner.length}`,
    (inner) => `eval ${quoted(inner)}`,
    (inner) => `sudo -u a timeout 1 /bin/sh -c ${quoted(inner)}`,
    (inner) => `find . -exec bash -c ${quoted(inner)} \\;`,
  ];
  const marked = fc.constantFrom('marked', "m'ark'ed", '/opt/marked', 'env A=1 marked', '{marked,x}', 'mar\\\nked');
  fc.assert(
    fc.property(marked, fc.array(fc.constantFrom(...nestings), { maxLength: 5 }), (name, layers) => {
      const { ruleCandidates } = analyse(layers.reduce((inner, nest) => nest(inner), name));
      expect(ruleCandidates.map(([first]) => first)).toContain('marked');
    }),
    { numRuns: 300 },
  );
});

test('quotes, braces and globs give the words that bash gives', () => {
  const { cwd, env, write, link, analyse } = makeWorld();
  for (const name of ['a', 'b', 'ab', 'a-b', 'a,b', '[a]', 'a*', ']', '!', '.a', 'B', 'd/a', 'd/.b'])
    write(`app/${name}`);
  link('app/l', 'd');
  link('app/dangling', 'nowhere');
  const pieces = [...'ab**?[]!^-{},', 'd/', '*/', '.a', '[a-b]', '[!a]', '{a,b}', '{1..2}', '"*"', "''", '\\[', '"a,"'];
  // A command with no entry in the table mentions its words as they are after expansion.
  const judged = fc
    .sample(joined(pieces, 6), 1500)
    .map((word) => ({ word, ...analyse(`show ${word}`) }))
    .filter(({ plain }) => plain);
  const script = judged.map(({ word }) => `show ${word}`).join('\n');
  const show = 'show() { for word; do printf "%s\\t" "$word"; done; echo; }';
  const output = execFileSync('bash', ['-c', `${show}\n${script}`], { cwd, env, encoding: 'utf8' }).split('\n');
  for (const [index, { word, ruleCandidates }] of judged.entries()) {
    expect(ruleCandidates.at(-1).slice(1).sort(), word).toEqual(output[index].split('\t').slice(0, -1).sort());
  }
  expect(judged.length).toBeGreaterThan(1200);
});
