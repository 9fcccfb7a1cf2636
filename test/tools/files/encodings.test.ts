import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { decodeText } from '../../../src/system/encoding.ts';
import { terminalText } from '../../../src/tools/shell/terminal-text.ts';
import { openWorkspace } from './workspace.ts';

const NOTICES = {
  GBK: '下周一上午九点在三楼开会，请各部门带上今年的工作总结。',
  Big5: '下週一上午九點在三樓開會，請各部門帶上今年的工作總結。',
  Shift_JIS: '来週の月曜日に三階で打ち合わせをします。資料を持ってきてください。',
  'EUC-JP': '来週の月曜日に三階で打ち合わせをします。資料を持ってきてください。',
  'EUC-KR': '다음 주 월요일 오전에 삼층에서 회의를 합니다. 자료를 가져오시기 바랍니다.',
  'Windows-1251': 'В следующий понедельник склад закрыт. Просим забрать заказы до пятницы.',
  'KOI8-R': 'В следующий понедельник склад закрыт. Просим забрать заказы до пятницы.',
  'Windows-1250': 'W przyszły poniedziałek magazyn będzie zamknięty. Proszę odebrać zamówienia wcześniej.',
  'Windows-1252': 'L’entrepôt sera fermé lundi. Merci de récupérer vos commandes dès à présent.',
};

test('each encoding is read and named, searched, and understood in the output of a command', async () => {
  const saved = Object.entries(NOTICES).map(([name, text]) => [name, iconv.encode(`ref 7\n${text}\n`, name)]);
  const workspace = openWorkspace(Object.fromEntries(saved));
  for (const [name, text] of Object.entries(NOTICES)) {
    expect(await workspace.call('read_file', { path: name })).toContain(`${text}\n\n[Encoding: ${name}`);
    expect(await workspace.call('search_files', { query: text.slice(2, 12) })).toContain(`${name}:2: ${text}`);
    expect(terminalText(workspace.bytes(name))).toContain(text);
  }
  expect((await workspace.call('search_files', { query: 'ref 7' })).split('\n')).toHaveLength(saved.length);
});

test.each([
  '好',
  '张三',
  '联通',
  '预算.xlsx',
  '會議記錄',
  'BMI,姓名\n21,王芳\n',
  `id,sex\n${'1,男\n2,女\n'.repeat(200)}`,
  '日志'.repeat(100),
  `// 保留图标\n${'const value = compute(first, second);\n'.repeat(80)}`,
])('short or repetitive GBK stays right: %#', (text) => {
  expect(decodeText(iconv.encode(text, 'gbk'))).toBe(text);
});

test.each(['UTF-16LE', 'UTF-16BE'])('%s with no BOM is read when it holds only numbers', async (name) => {
  const text = '2031-06-15,12.5,7\n'.repeat(20);
  const workspace = openWorkspace({ a: iconv.encode(text, name) });
  expect(await workspace.call('read_file', { path: 'a' })).toBe(`${text}\n[Encoding: ${name}.]`);
});

test('UTF-8 is named too, and ASCII is not', async () => {
  const workspace = openWorkspace({ a: 'Größe', b: 'size' });
  expect(await workspace.call('read_file', { path: 'a' })).toBe('Größe\n[Encoding: UTF-8.]');
  expect(await workspace.call('read_file', { path: 'b' })).toBe('size');
});

test('GBK is still GBK when only its start is given, wherever that ends', () => {
  const bytes = iconv.encode(`${NOTICES.GBK}😀`.repeat(2), 'gb18030');
  for (let end = 20; end < 54; end++) expect(decodeText(bytes.subarray(0, end))).toContain(NOTICES.GBK.slice(0, 10));
  expect(decodeText(bytes)).toContain('😀');
});

test('a broken character does not make another encoding of UTF-8, and is pointed out', async () => {
  const workspace = openWorkspace({ a: Buffer.concat([Buffer.from('备份完成\n'), Buffer.of(0xff)]) });
  expect(await workspace.call('read_file', { path: 'a' })).toMatch(
    /^备份完成\n\ufffd\n\[Encoding: UTF-8, with some bytes/,
  );
});

test('read_file takes an encoding by any usual name', async () => {
  const workspace = openWorkspace({ a: iconv.encode('Да', 'cp1251'), b: 'plain' });
  expect(await workspace.call('read_file', { path: 'a', encoding: 'cp1251' })).toBe('Да\n[Encoding: Windows-1251.]');
  expect(await workspace.call('read_file', { path: 'b', encoding: 'utf8' })).toBe('plain\n[Encoding: UTF-8.]');
  expect(await workspace.call('read_file', { path: 'a', encoding: 'base64' })).toContain('not a known encoding');
});

describe('a file whose encoding is in doubt', () => {
  const western = (text) => iconv.encode(text, 'windows-1252');
  const edit = { path: 'a', old_text: 'Tische', new_text: 'Stühle' };

  test.each([
    ['edit_file', (named) => ({ ...edit, ...named })],
    ['edit_files', (named) => ({ edits: [{ ...edit, ...named }] })],
    ['write_file', (named) => ({ path: 'a', content: 'Größe;Stühle\n', ...named })],
  ])('is changed by %s only when the call names it', async (tool, input) => {
    const workspace = openWorkspace({ a: western('Größe;Tische\n') });
    expect(await workspace.call('read_file', { path: 'a' })).toMatch(/^Größe.*\[Encoding: Windows-1252, a guess/s);
    await expect(workspace.call(tool, input({}))).rejects.toThrow('in doubt: probably Windows-1252');
    expect(workspace.bytes('a')).toEqual(western('Größe;Tische\n'));
    expect(await workspace.call(tool, input({ encoding: 'cp1252' }))).toMatch(/\(\+1 −1\)$/);
    expect(workspace.bytes('a')).toEqual(western('Größe;Stühle\n'));
  });

  test('a wrong name cannot mix two encodings in a file', async () => {
    const workspace = openWorkspace({ a: 'Größe;Tische', b: western('Größe;Tische') });
    await expect(workspace.call('edit_file', { ...edit, encoding: 'latin1' })).rejects.toThrow('is in UTF-8');
    await expect(workspace.call('edit_file', { ...edit, path: 'b', encoding: 'utf-8' })).rejects.toThrow('not valid');
  });
});

test('write_file creates a file in an encoding, and says when it converts one', async () => {
  const workspace = openWorkspace();
  await workspace.call('write_file', { path: 'a', content: NOTICES.GBK, encoding: 'gb2312' });
  expect(workspace.bytes('a')).toEqual(iconv.encode(NOTICES.GBK, 'gbk'));
  const plan = workspace.plan('write_file', { path: 'a', content: NOTICES.GBK, encoding: 'utf-8-sig' });
  expect((await plan.preview()).lines[1].en).toBe('The encoding changes from GBK to UTF-8.');
  expect((await workspace.run(plan)).text).toContain('from GBK to UTF-8');
  expect(workspace.bytes('a')).toEqual(Buffer.from(`\ufeff${NOTICES.GBK}`));
});
