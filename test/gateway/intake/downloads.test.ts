import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SendError } from '../../../src/channels/contract.ts';
import { downloadAll, safeName, saveInto } from '../../../src/gateway/intake/downloads.ts';
import { t } from '../../../src/i18n/text.ts';
import { scratchFolder } from '../../support/util.ts';

test.each([
  ['季度报告 (终稿).xlsx', '季度报告 (终稿).xlsx'],
  ['backup.tar.gz', 'backup.tar.gz'],
  ['../../etc/passwd', 'passwd'],
  ['C:\\Users\\me\\a.txt', 'a.txt'],
  ['.bashrc', 'bashrc'],
  ['-rf', 'rf'],
  ['..', 'file'],
  ['', 'file'],
  ['a`id`;$x.sh', 'a_id___x.sh'],
  ['photo\u202egpj.exe', 'photogpj.exe'],
  ['notes.txt. ', 'notes.txt'],
])('%j is saved as %j', (name, safe) => {
  expect(safeName(name)).toBe(safe);
});

test('a long name keeps its extension', () => {
  expect(safeName(`${'长'.repeat(300)}.pdf`)).toMatch(/^长+…?\.pdf$/);
});

test('any name can be saved, directly in the folder, visible and harmless to a shell', () => {
  const folder = scratchFolder();
  const unit = fc.oneof(fc.constantFrom(...'./\\ -~$`\0\n长👩'), fc.string({ unit: 'binary', maxLength: 1 }));
  const name = fc.oneof(fc.string({ unit }), fc.string({ unit: fc.constantFrom(...'长长长长👩.'), size: 'large' }));
  fc.assert(
    fc.property(name, (given) => {
      const path = saveInto(folder, given, Buffer.from('x'));
      expect(dirname(path)).toBe(folder);
      expect(basename(path)).not.toMatch(/^[-.~\s]|[\p{C}$`;&|<>"'\\]/u);
    }),
  );
});

test('saving neither overwrites a file nor follows a link', () => {
  const [folder, other] = [scratchFolder(), join(scratchFolder(), 'other')];
  writeFileSync(other, 'kept');
  symlinkSync(other, join(folder, 'a.csv'));
  const names = ['1', '2'].map((data) => basename(saveInto(folder, 'a.csv', Buffer.from(data))));
  expect(names).toEqual(['a-2.csv', 'a-3.csv']);
  expect(readFileSync(other, 'utf8')).toBe('kept');
});

test('a passing failure is tried again, and a lasting one is reported in its place', async () => {
  const why = t('No.', '不行。');
  const failures = { flaky: ['retry'], gone: ['permanent'] };
  const download = async ({ name }) => {
    const failure = failures[name].shift();
    if (failure) throw new SendError(failure, why);
    return Buffer.from(name);
  };
  const files = await downloadAll({ download }, [{ name: 'gone' }, { name: 'flaky' }], new AbortController().signal);
  expect(files).toMatchObject([{ problem: why }, { data: Buffer.from('flaky') }]);
});
