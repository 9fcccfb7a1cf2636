import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { isSecretFile } from '../../../src/approval/secrets/detect.ts';
import { maskedByShape, valuesIn } from '../../../src/approval/secrets/values.ts';
import { scratchFolder } from '../../support/util.ts';

const BODY = 'MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj';
const KEY = `-----BEGIN PRIVATE KEY-----\n${BODY}\n-----END PRIVATE KEY-----\n`;
const CERTIFICATE =
  '-----BEGIN CERTIFICATE-----\nMIIDdzCCAl0gAwIBAgIEAgAAuTANBgkqhkiG9w0BAQUFADBa\n-----END CERTIFICATE-----\n';

function secretAmong(files) {
  const root = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return Object.keys(files).filter((name) => isSecretFile(join(root, name)));
}

test('secret files, by their names and by what they hold', () => {
  const named =
    `.env .ENV .env.local .env.production.local .env-prod .env.bak .env~ prod.env .dev.vars id_rsa id_ed25519_work
    cert.p12 app.jks .netrc .git-credentials terraform.tfstate terraform.tfstate.backup kubeconfig AccessKey.csv
    me_accessKeys.csv client_secret_1.json node_modules/.prisma/.env`.split(/\s+/);
  const files = {
    ...Object.fromEntries(
      [...named, '.env copy', '.env - 副本', '.env (1)', '#.env#', 'ios_dist.p12'].map((name) => [name, 'x']),
    ),
    ...Object.fromEntries(['id_rsa.work', 'deploy@example.com', 'aws.prod', 'key.txt'].map((name) => [name, KEY])),
    ...Object.fromEntries(
      ['env.production', 'env.bak', 'app.env.local', '.envrc.local', '.flaskenv'].map((name) => [
        name,
        'DB_PASSWORD=hunter\n',
      ]),
    ),
    'server.crt': CERTIFICATE + KEY,
    '.kube/config': 'users:\n- user:\n    client-key-data: LS0tLS1CRUdJTiBSU0Eg\n',
    '.docker/config.json': '{"auths": {"registry.example": {"auth": "bWU6aHVudGVyMg=="}}}',
    '.npmrc': '//registry.example/:_authToken=npm_abcdefghij1234567890\n',
    'windows/.npmrc': Buffer.from('\ufeff_authToken=npm_abcdefghij1234567890\r\n', 'utf16le'),
    'bundle.pem': CERTIFICATE + KEY,
    deploy_key: KEY,
    'example.com.key': KEY,
    'token.json': '{"refresh_token": "1//0gAbCdEf123456GhIjKl7890"}',
    'saved-with-bom': `\ufeff${KEY.replaceAll('\n', '\r\n')}`,
    'config/master.key': '0123456789abcdef0123456789abcdef\n',
    'shop-4f3a.json': JSON.stringify({ type: 'service_account', private_key: KEY }, null, 2),
    '.aws/credentials': '[default]\naws_secret_access_key = abcdEFGH1234\n',
    'secrets.yaml': 'db_password: hunter2hunter2\n',
    '.envrc': 'export API_TOKEN=abcdef123456\n',
    '.git/config': '[remote "origin"]\n\turl = https://me:glpat-abc123@git.example/a.git\n',
  };
  expect(secretAmong(files)).toEqual(Object.keys(files));
});

test('examples, public halves, source code and settings with no secret are ordinary files', () => {
  const names =
    `.env.example .env.sample .env.local.template .env.dist example.env env.ts .env.d.ts id_rsa.pub environment.yml
    .env/bin/activate secrets.py README Makefile package.json`.split(/\s+/);
  const files = {
    ...Object.fromEntries(names.map((name) => [name, 'API_KEY=abcdefghij1234567890\n'])),
    '.npmrc': 'registry=https://registry.example/\nalways-auth=true\n//registry.example/:_authToken=${NPM_TOKEN}\n',
    '.envrc': 'use flake\n',
    'cert.pem': CERTIFICATE,
    'prod.tfvars': 'key_name = "deployer"\nregion = "eu-west-1"\n',
    'secret.yaml': 'kind: ExternalSecret\nsecretKey: password\nremoteRef:\n  key: production/database\n',
    'azure/.git/config': 'url = https://contoso-engineering-team@dev.azure.example/a\n',
    'talk.key': 'PK\x03\x04 a slide',
    'notes.md': `How a key looks:\n${KEY}`,
    'locales/auth.json': '{"password": "Password", "token": "Enter your token"}',
    'node_modules/lib/test/key.pem': KEY,
    '.git/config': '[remote "origin"]\n\turl = git@git.example:a.git\n[user]\n\tsigningkey = 0123456789ABCDEF\n',
  };
  expect(secretAmong(files)).toEqual([]);
});

test('only long, secret-looking values are masked', () => {
  const file = `\ufeffexport API_KEY="sk-live-4eC39HqLyjWDarjtT1zdp7dc"\r
DB_PASSWORD='correct horse battery' # a comment
DATABASE_URL=postgres://app:s3cr3t-pw@db.internal:5432/shop
POSTGRES_PASSWORD=postgres
SECRET_KEY=your-secret-key-here
NODE_ENV=development
AUTH_USER_MODEL=accounts.CustomUser
TOKEN_HEADER=Authorization
SESSION_COOKIE_DOMAIN=app.mycompany.com
SORT_KEY=created_at_desc
ADMIN_PASSWORD=$tr0ng,Passw0rd!x # unquoted
MAIL_PASS=abcdefghijklmnop
KEY_PATH=/etc/ssl/private/shop.key
NEXT_PUBLIC_MAP_KEY=pk0123456789abcdefghijkl
APP_NAME="The shop of teas"
${CERTIFICATE}${JSON.stringify(KEY)}`;
  const values = valuesIn(file);
  expect(values.toSorted()).toEqual([
    '$tr0ng,Passw0rd!x',
    BODY,
    'abcdefghijklmnop',
    'correct horse battery',
    's3cr3t-pw',
    'sk-live-4eC39HqLyjWDarjtT1zdp7dc',
  ]);
});

test("passwords in other programs' command lines and logs are known by their shape", () => {
  expect(
    maskedByShape('app --db-password=hunter22 --port=80 redis://:pw@cache https://a.test/x@y Bearer abc.def'),
  ).toBe('app --db-password=[redacted] --port=80 redis://:[redacted]@cache https://a.test/x@y Bearer [redacted]');
});
