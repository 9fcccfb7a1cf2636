import { expect, test } from 'vitest';
import { commandEnvironment } from '../../../src/tools/shell/environment.ts';

test("keeps the user's own variables, and changes nothing that it was given", () => {
  const own = { HOME: '/home/a', LANG: 'zh_CN.UTF-8', NODE_ENV: 'test', npm_config_registry: 'https://mirror.test' };
  expect(commandEnvironment(Object.freeze({ ...own, PAGER: 'less', TMPDIR: '/tmp' }), '/session')).toMatchObject({
    ...own,
    TMPDIR: '/session/tmp',
    PAGER: 'cat',
    GIT_PAGER: 'cat',
    SYSTEMD_PAGER: '',
    GIT_OPTIONAL_LOCKS: '0',
    GIT_TERMINAL_PROMPT: '0',
    NO_COLOR: '1',
  });
});

test('drops what would make a line do something else than it says', () => {
  const names = `BASH_ENV ENV CDPATH GLOBIGNORE SHELLOPTS BASHOPTS BASH_FUNC_ls%% RIPGREP_CONFIG_PATH GREP_OPTIONS
    POSIXLY_CORRECT GIT_DIR GIT_ASKPASS FORCE_COLOR npm_config_local_prefix npm_lifecycle_event INIT_CWD`.split(/\s+/);
  const env = commandEnvironment(Object.fromEntries(names.map((name) => [name, '1'])), '/session');
  expect(names.filter((name) => name in env)).toEqual([]);
});

test.each([
  ['/app/node_modules/.bin:/node_modules/.bin:/npm/lib/node-gyp-bin:/home/a/bin:/bin', '/home/a/bin:/bin'],
  ['.:/usr/bin::node_modules/.bin:/bin', '/usr/bin:/bin'],
  [undefined, '/usr/local/bin:/usr/bin:/bin'],
])('turns the PATH %s into %s', (PATH, expected) => {
  expect(commandEnvironment({ PATH }, '/session').PATH).toBe(expected);
});
