import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, onTestFinished, test, vi } from 'vitest';
import { BUILT_IN_SKILLS } from '../../../src/config/schema/skills.ts';
import { listing, MAX_LISTING_LENGTH } from '../../../src/features/skills/catalogue.ts';
import { skillsCommand } from '../../../src/features/skills/command.ts';
import { SkillLibrary } from '../../../src/features/skills/library.ts';
import { loadSkill } from '../../../src/features/skills/load.ts';
import { saveSkill } from '../../../src/features/skills/save.ts';
import { scratchFolder } from '../../support/util.ts';

const withVault = () => ({ notes: { folder: '~/notes' }, skills: { folders: [] } });
const withoutVault = () => ({ notes: {}, skills: { folders: [] } });

function setUp() {
  const root = scratchFolder();
  const own = join(root, 'own');
  const library = new SkillLibrary(() => [
    { root: own, origin: 'own' },
    { root: join(root, 'added'), origin: 'added' },
    { root: BUILT_IN_SKILLS, origin: 'built-in' },
  ]);
  const write = (name, text) => {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  };
  const plan = (tool, input, audience = 'private') =>
    tool.plan(tool.input.parse(input), {
      audience,
      isSecret: () => false,
      isHidden: (path) => path.endsWith('denied.md'),
    });
  const loader = loadSkill({ library, config: withVault, services: {} });
  return {
    ...{ root, own, library, write },
    add: (folder, name, description = 'Trigger') =>
      write(`${folder}/SKILL.md`, `---\nname: ${name}\ndescription: ${description}\n---\nSteps of ${folder}`),
    load: async (input, audience) => (await plan(loader, input, audience).run()).text,
    save: (name, audience) => plan(saveSkill(library, own), { name, description: 'New', body: 'New steps' }, audience),
    command: (args, direct = true) =>
      skillsCommand({ library, config: withoutVault, services: {} }).run({ args, direct }),
  };
}

test("the user's skill hides others of its name, except from a guest", async () => {
  const { add, load } = setUp();
  add('own/mine', 'check-chart');
  add('added/theirs', 'check-chart');
  add('added/deploy', 'deploy');
  expect(await load({ name: 'Check-Chart' })).toContain('Steps of own/mine');
  expect(await load({ name: 'check-chart' }, 'guest')).toContain('read_file');
  for (const name of ['deploy', 'markdown-notes']) {
    expect(await load({ name })).toContain(`Skill ${name}`);
    expect(await load({ name }, 'guest')).toMatch(/^No skill/);
    expect(await load({ name }, 'guest')).not.toContain(name);
  }
});

test("a skill's other files load, and nothing outside its folder does", async () => {
  const { root, own, add, write, load } = setUp();
  add('own/a', 'a');
  write('own/a/references/more.md', '\ufeff更多\r\n');
  write('own/a/denied.md', 'Denied');
  write('own/a-b/outside.md', 'Outside');
  symlinkSync(join(own, 'a-b'), join(own, 'a/link'));
  expect(await load({ name: 'a' })).toContain('references/more.md');
  expect(await load({ name: 'a', file: 'references/more.md' })).toBe('更多\n');
  for (const file of ['../a-b/outside.md', 'link/outside.md', join(root, 'own/a-b/outside.md')])
    await expect(load({ name: 'a', file })).rejects.toThrow('leads out');
  await expect(load({ name: 'a', file: 'denied.md' })).rejects.toThrow('protected');
  await expect(load({ name: 'a', file: 'none.md' })).rejects.toThrow('no such file');
});

test('a skill in GBK with traditional characters loads', async () => {
  const { write, load } = setUp();
  write(
    'own/a/SKILL.md',
    iconv.encode('---\nname: a\ndescription: 整理發票與報銷單據\n---\n先檢查金額，再歸檔。', 'gbk'),
  );
  expect(await load({ name: 'a' })).toContain('先檢查金額，再歸檔。');
});

test('the manual gives a page by its path or by a link, and otherwise the lines with some words', async () => {
  const { load } = setUp();
  const manual = (file) => load({ name: 'nodgate-manual', file }, 'guest');
  const [guide, pages] = (await manual()).split('All pages: ');
  expect(pages.split(', ')).toEqual(expect.arrayContaining(guide.match(/[\w-]+\/[\w-]+\.md/g)));
  for (const file of ['start/undo.md', '../start/undo.md#limits', 'undo.md'])
    expect(await manual(file)).toMatch(/^# .*\/redo/s);
  expect(await manual('dayUsd')).toMatch(/^[\w/]+\.md: .*dayUsd/m);
  expect(await manual('../package.json')).toMatch(/^No page has that path/);
});

test('the disk is looked at again when a skill is added, and for an edit after a while', () => {
  const { library, add } = setUp();
  add('own/a', 'a', 'Old');
  vi.useFakeTimers({ now: Date.now() + 60_000 });
  onTestFinished(() => vi.useRealTimers());
  const first = library.recent();
  add('own/a', 'a', 'Edited');
  expect(library.recent()).toBe(first);
  vi.advanceTimersByTime(5000);
  expect(library.recent().skills[0].description).toBe('Edited');
  add('added/b', 'b');
  expect(library.recent().skills[1].name).toBe('b');
});

test('a listing keeps to its budget, and a skill that is left out is found by a keyword', async () => {
  const skill = fc.record({
    name: fc.string({ maxLength: 64 }),
    description: fc.string({ maxLength: 100, size: 'max' }).map((text) => text.repeat(9)),
  });
  fc.assert(
    fc.property(
      fc.array(skill, { maxLength: 150, size: 'max' }),
      (skills) => listing(skills).length <= MAX_LISTING_LENGTH,
    ),
    { numRuns: 15 },
  );
  const { library, add, load } = setUp();
  for (let index = 0; index < 80; index++) add(`own/${index}`, `${index}-${'x'.repeat(60)}`);
  add('own/z', 'invoices', '整理发票');
  expect(listing(library.fresh().skills)).toMatch(/There are more[^\n]+$/);
  expect(await load({ name: '发票' })).toMatch(/:\n"invoices": "整理发票"$/);
});

test('saving says what it replaces, and keeps the other files', async () => {
  const { own, add, write, load, save } = setUp();
  add('own/folder', 'my-way');
  write('own/folder/script.sh', 'true');
  const before = save('My Way').preview();
  expect(before.lines.at(-1).en).toContain('Overwrites');
  expect(save('check-chart').preview().lines.at(-1).en).toContain('Takes the place');
  expect(save('整理发票').preview().lines).toHaveLength(2);

  await save('My Way').run();
  expect(await load({ name: 'my-way' })).toContain('New steps');
  expect(readdirSync(join(own, 'folder')).sort()).toEqual(['SKILL.md', 'script.sh']);
  expect(save('my-way').preview().fingerprint).not.toBe(before.fingerprint);
});

test("saving refuses a path for a name, another skill's folder, and a guest", () => {
  const { add, save } = setUp();
  add('own/folder', 'my-way');
  for (const name of ['../up', 'a/b', '.', '']) expect(() => save(name)).toThrow('letters, digits');
  expect(() => save('folder').preview()).toThrow('holds another skill');
  expect(() => save('fine', 'guest')).toThrow('guest');
});

test("/skills names what is broken, deletes only the user's own, and keeps them from a group", async () => {
  const { root, own, add, write, command } = setUp();
  write('own/bad/SKILL.md', 'No front matter');
  add('elsewhere', 'linked');
  symlinkSync(join(root, 'elsewhere'), join(own, 'linked'));
  expect(command('').text.en).toMatch(/`linked`.*own\/bad` is not used.*added` is not used/s);
  for (const args of ['', 'delete linked']) expect(command(args, false).text.en).not.toMatch(/linked|bad/);
  expect(() => command('show linked', false)).toThrow('No skill');

  add('added/kept', 'kept');
  expect(() => command('delete kept')).toThrow('only read');
  expect(() => command('delete check-chart')).toThrow('built in');
  expect(() => command('delete ..')).toThrow('No skill');
  await command('delete linked').later();
  await command('删除 bad').later();
  expect(readdirSync(own)).toEqual([]);
  expect(readFileSync(join(root, 'elsewhere/SKILL.md'), 'utf8')).toContain('linked');
});

test('/skills describes every built-in skill in both languages', () => {
  const { en, zh } = skillsCommand({ library: setUp().library, config: withVault, services: {} }).run({
    args: '',
    direct: true,
  }).text;
  for (const name of readdirSync(BUILT_IN_SKILLS)) {
    expect(en).toContain(`\`${name}\` (built in) `);
    expect(zh).toMatch(new RegExp(`\`${name}\`（内置）\\p{sc=Han}`, 'u'));
  }
});
