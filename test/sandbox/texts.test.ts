// What a sandboxed command is given as text, and what the model is told about it.

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sandboxEnvironment } from '../../src/sandbox/environment.ts';
import { hintsFor } from '../../src/sandbox/hints.ts';
import { withoutSecrets } from '../../src/sandbox/settings-copies.ts';
import { storageOf } from '../../src/sandbox/storage.ts';

const secret = fc.stringMatching(/^[A-Za-z0-9]{20,30}$/).map((text) => `q7${text}Z3`);

test.for([
  '//registry.test/:_authToken=SECRET',
  '_auth = SECRET',
  '//registry.test/:_password="SECRET"',
  'key="-----BEGIN PRIVATE KEY-----\\nSECRET\\n-----END PRIVATE KEY-----"',
  'index-url = https://me:SECRET@mirror.test/simple',
  'index-url = https://me@shop.test:SECRET@mirror.test/simple',
  '[url "https://SECRET@git.test/"]',
  '\textraHeader = Authorization: Bearer SECRET',
  '\thelper = "!f() { echo password=SECRET; }; f"',
  'GOPROXY=https://a.test,https://me:SECRET@b.test',
  'registries = { mine = { index = "https://a.test", token = "SECRET" } }',
])('a settings file loses the secret of %s, and keeps its other lines', (line) => {
  fc.assert(
    fc.property(secret, fc.constantFrom('\n', '\r\n'), (value, end) => {
      const [before, after] = [`[global]${end}`, `@shop:registry=https://mirror.test/@shop/${end}`];
      const cleaned = withoutSecrets(before + line.replace('SECRET', value) + end + after);
      expect(cleaned).not.toContain(value);
      expect([cleaned.startsWith(before), cleaned.endsWith(after)]).toEqual([true, true]);
    }),
    { numRuns: 20 },
  );
});

describe('the environment', () => {
  test('has no secret and no way to the desktop, and keeps the rest', () => {
    const gone = 'GH_TOKEN PGPASSWORD AWS_SECRET_ACCESS_KEY npm_config__authToken SENTRY_DSN SSH_AUTH_SOCK DISPLAY';
    const kept = { PATH: '/opt/token/bin', LANG: 'C', GIT_AUTHOR_NAME: 'Me', TOKENIZERS_PARALLELISM: 'false' };
    fc.assert(
      fc.property(secret, (value) => {
        const secrets = Object.fromEntries(gone.split(' ').map((name) => [name, value]));
        const env = sandboxEnvironment({ ...kept, ...secrets, DATABASE_URL: `postgres://me:${value}@db/a` }, '/p');
        expect(JSON.stringify(env)).not.toContain(value);
        expect(env).toMatchObject(kept);
      }),
      { numRuns: 20 },
    );
  });

  test("gives each project its own caches, in place of the user's", () => {
    const caches = ['/p', '/q'].map((project) => sandboxEnvironment({ UV_CACHE_DIR: '/mine' }, project).UV_CACHE_DIR);
    expect(caches).toEqual(['/p', '/q'].map((project) => `${storageOf(project).caches}/uv`));
    expect(caches[0]).not.toBe(caches[1]);
  });
});

describe('hints', () => {
  const project = '/home/me/shop';
  const view = {
    ...{ userHome: '/home/me', project, writable: [project], readable: [], toolchains: ['/home/me/.nvm'] },
    ...{ readOnly: [`${project}/.husky`], secretFiles: [`${project}/.env`], secretsInHistory: [`${project}/old.pem`] },
  };
  const hints = (output, more) =>
    hintsFor({ line: 'make', output, failed: true, isBackground: false, ...more }, {}, view).join(' ');

  test.for([
    ['.husky/a: Read-only file system', /blocked a write.*here: \.husky.*full_access/],
    ['cat: /home/me/notes: No such file or directory', /hides \/home\/me\/notes.*full_access/],
    ['getaddrinfo EAI_AGAIN shop.test', /HTTPS_PROXY/],
    ['listen EPERM: operation not permitted /t/tsx-0/14.pipe', /no Unix socket.*node --import tsx/],
    ["warning You don't appear to have an internet connection.", /Yarn always warns/],
    ['ERR_PNPM_UNEXPECTED_STORE', /pnpm store.*full_access/],
    ['cat: .env: Permission denied', /show_secret_file/],
    ["KeyError: 'DATABASE_URL'", /show_secret_file/],
    ['Environment variable not found: DB', /show_secret_file/],
    ['fatal: bad object HEAD', /versions of the secret old\.pem/],
  ])('explain %s', ([output, hint]) => expect(hints(output)).toMatch(hint));

  test.for([
    "code: 'MODULE_NOT_FOUND'",
    "AssertionError: expected 'NOT_FOUND' to be 1",
    'TypeError [ERR_INVALID_ARG_TYPE]: The "path" argument must be of type string',
    'npm warn Unknown env config "a"\nnpm error Missing script: "test"',
    "ENOENT: no such file or directory, open '/home/me/shop/a.txt'",
    '/home/me/.nvm/a: not found',
  ])('do not blame the sandbox for %s', (output) => expect(hints(output)).toBe(''));

  test('say what does not outlast a command', () => {
    expect(hints('', { failed: false, line: 'make > /tmp/log' })).toContain('$TMPDIR');
  });
});
