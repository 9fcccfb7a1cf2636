import { mkdirSync, readFileSync, rmSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { Secrets } from '../../src/config/secrets.ts';
import { createLog } from '../../src/system/log.ts';
import { scratchFolder } from '../support/util.ts';

const SECRET = 'pass"word/123';

function logging({ stderr = false, isTTY = false } = {}) {
  const folder = join(scratchFolder(), 'logs');
  const file = join(folder, 'nodgate.log');
  const secrets = new Secrets();
  secrets.learn([SECRET]);
  const wasTTY = process.stderr.isTTY;
  process.stderr.isTTY = isTTY;
  onTestFinished(() => {
    process.stderr.isTTY = wasTTY;
  });
  return {
    file,
    printed: vi.spyOn(process.stderr, 'write').mockReturnValue(true),
    log: createLog({ folder, level: 'info', stderr, mask: (text) => secrets.mask(text) }),
    lines: () =>
      readFileSync(file, 'utf8')
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line)),
  };
}

afterEach(() => vi.restoreAllMocks());

test('writes JSON lines at or above its level to a private file', () => {
  const { log, lines, file, printed } = logging();
  log.debug('unseen');
  log.child({ part: 'outbox' }).warn({ tries: 2 }, 'held');
  expect(lines()).toEqual([{ level: 'warn', time: expect.any(String), part: 'outbox', tries: 2, msg: 'held' }]);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(printed).not.toHaveBeenCalled();
});

test('masks messages, fields, errors and their causes in both outputs', () => {
  const { log, lines, printed } = logging({ stderr: true });
  const error = new Error('failed', { cause: new Error(`GET /${encodeURIComponent(SECRET)}`) });
  log.error({ err: error, error, body: JSON.stringify({ SECRET }) }, `key ${SECRET}`);
  const [line] = lines();
  expect(line).toMatchObject({ msg: 'key [redacted]', error: { message: 'failed: GET /[redacted]' } });
  expect(JSON.stringify(line)).not.toMatch(/word.{1,3}123/);
  expect(JSON.parse(printed.mock.calls[0][0])).toEqual(line);
});

test('a terminal gets one readable line, with no control characters', () => {
  const { log, printed } = logging({ stderr: true, isTTY: true });
  log.warn({ chat: 7, err: new Error(SECRET) }, 'two\nlines\x1b[2J');
  expect(printed.mock.calls[0][0].replace(/^\d\d:\d\d:\d\d /, '')).toBe(
    'WARN  two\\nlines\\u{1b}[2J chat=7 err="[redacted]"\n',
  );
});

test('a full log is set aside', () => {
  const { log, lines, file } = logging();
  log.info('old');
  truncateSync(file, 11 * 1024 * 1024);
  log.info('new');
  expect(lines()).toMatchObject([{ msg: 'new' }]);
  expect(statSync(`${file}.1`).size).toBe(11 * 1024 * 1024);
});

test('carries on when the file or stderr cannot be written', () => {
  const { log, lines, file, printed } = logging({ stderr: true });
  mkdirSync(file, { recursive: true });
  log.info('only printed');
  expect(printed).toHaveBeenCalledOnce();
  rmSync(file, { recursive: true });
  process.stderr.emit('error', new Error('EPIPE'));
  printed.mockImplementation(() => {
    throw new Error('EIO');
  });
  log.info('only filed');
  expect(lines()).toMatchObject([{ msg: 'only filed' }]);
});
