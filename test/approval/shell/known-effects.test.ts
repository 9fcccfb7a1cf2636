import fc from 'fast-check';
import { expect, test } from 'vitest';
import { knownEffects } from '../../../src/approval/shell/known-effects.ts';
import { lines, makeWorld } from './world.ts';

const MORE = ', and may do more that Nodgate cannot tell';

const KNOWN = lines`
  rm x => it deletes files
  ls | xargs rm => it deletes files
  git push => it publishes commits
  git push -uf origin main => it may overwrite or delete remote branches and publishes commits
  git add -A && git commit -m x && git push => it publishes commits, stages changes and makes a commit
  git restore . => it may discard uncommitted changes
  npm test 2>&1 | tail => it runs the project's own code
  npx vitest run => it runs the project's own code
  uv run python -m pytest => it runs the project's own code
  timeout 60 make > out.log => it runs the project's own code and writes files
  python3 -m pip install x => it installs packages
  sudo apt-get install -y jq => it uses administrator rights and installs packages
  sed -i s/a/b/ notes.txt => it writes files
  curl -sSo a example.com => it sends network requests and writes files
  node x.js => it runs a script
`.map((line) => line.split(' => '));

const UNKNOWN = lines`
  ./deploy.sh
  ./rm x
  terraform apply
  npx anything
  git my-alias
  env
  $x
  sed -i '1e touch f' notes.txt
  cat notes.txt | sh
`;

test('a known effect is said, in both languages', () => {
  const { analyse } = makeWorld({ repository: true });
  expect(KNOWN.map(([command]) => [command, knownEffects(analyse(command))?.en])).toEqual(KNOWN);
  expect(knownEffects(analyse('rm x; git push')).zh).toBe('会删除文件、推送提交');
  expect([...UNKNOWN, 'ls'].filter((command) => knownEffects(analyse(command)))).toEqual([]);
});

test('a known command that is made to run something else says so', () => {
  const { analyse } = makeWorld({ repository: true });
  const doubtful = lines`
    GIT_SSH_COMMAND=./x git push
    env LD_PRELOAD=./x.so rm a
    git -c core.hooksPath=src commit
    git rebase -x ./x main
    bash -c 'A=1 rm x'
    curl -K notes.txt
    timeout --odd 5 rm x
  `;
  expect(doubtful.filter((command) => !knownEffects(analyse(command)).en.endsWith(MORE))).toEqual([]);
});

test('an unknown command is never hidden by the known ones around it', () => {
  const { analyse } = makeWorld({ repository: true });
  const known = fc.constantFrom(...KNOWN.map(([command]) => command));
  const joiner = fc.constantFrom('; ', ' && ', ' || ', ' | ', '\n');
  fc.assert(
    fc.property(known, joiner, fc.constantFrom(...UNKNOWN), fc.boolean(), (first, between, second, swapped) => {
      const line = (swapped ? [second, first] : [first, second]).join(between);
      expect(knownEffects(analyse(line)).en).toContain(MORE);
    }),
  );
});
