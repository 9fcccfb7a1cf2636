// The document skills, with the real Python libraries. `.ci/run` installs those from conda-forge.
import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { beforeEach, expect, test } from 'vitest';
import { BUILT_IN_SKILLS } from '../../../src/config/schema/skills.ts';
import { call } from '../../fakes/anthropic.ts';
import { World } from '../../support/gateway.ts';
import { needs, needsSandbox } from '../../support/programs.ts';
import { eventually } from '../../support/util.ts';
import { mirror, python, withoutUv } from '../scripts/support.ts';

const PYTHON = resolve('.ci/tools/documents/bin/python3');
const SKILLS = ['word', 'excel', 'powerpoint', 'pdf'];

function examples(skill, language) {
  const text = readFileSync(join(BUILT_IN_SKILLS, skill, 'SKILL.md'), 'utf8');
  return [...text.matchAll(new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, 'gs'))].map(([, code]) => code);
}

const report = (title) => `
import warnings
warnings.filterwarnings("error", "Glyph")
from nodgate import Chart, excel, word
rows = [["地区", "销售额"], ["华东", 125.5], ["=华北", 75]]
doc = word.Report("${title}")
doc.picture(Chart("bar", "各地区销售额", ["华东", "华北"], {"销售额": [125.5, 75]}))
doc.save("out/报告.docx")
book = excel.Workbook()
book.sheet("汇总", rows, totals=["销售额"])
book.save("out/汇总.xlsx")
from matplotlib import pyplot
pyplot.rcParams["font.sans-serif"] = ["SimHei"]
pyplot.title("不用助手画的图")
pyplot.savefig("plain.png")`;

beforeEach((context) => needs(context, existsSync(PYTHON), `the document libraries that .ci/run installs`));

test('the helpers pass their own tests', async () => {
  const env = { ...process.env, PYTHONPATH: resolve('config/python') };
  const { stderr } = await promisify(execFile)(PYTHON, [join(import.meta.dirname, 'python/test_documents.py')], {
    env,
  });
  expect(stderr).toMatch(/Ran \d\d tests.*OK/s);
});

test("a Chinese report and workbook take one tap, the next task none, and each skill's examples run", async (context) => {
  needsSandbox(context);
  const world = await World.create({ python: { indexUrl: (await mirror('alpha')).index } });
  world.env.PATH = withoutUv(world, PYTHON);
  await world.start();
  const [install, ...others] = SKILLS.map((skill) => JSON.parse(examples(skill, 'text')[0]));
  expect(others).toEqual([install, install, install]);
  const sent = () => world.telegram.messages.flatMap(({ file }) => file?.name ?? []);

  // pip finds the real libraries in that Python, by the skills' own names. `alpha` stands for one that is missing.
  const first = world.ask(
    call('load_skill', { name: 'word' }),
    [call('python_env', { action: 'install', packages: [...install.input.packages, 'alpha'] }), python(report('初稿'))],
    python(report('定稿')),
  );
  world.telegram.press(await world.card('python-docx'), 'Approve');
  await eventually('the scripts', () => first.results.length === 4, 100_000);
  expect(first.results.filter(({ failed }) => failed)).toEqual([]);
  expect(first.results[3].text).toMatch(/\[Title] 定稿.*=华北 \| 75.*合计 \| 200\.5/s);
  await expect.poll(sent).toEqual(['报告.docx', '汇总.xlsx']);

  const making = SKILLS.map((skill) => examples(skill, 'python')[0]).join('\n');
  const changing = SKILLS.map((skill) => examples(skill, 'python')[1].replaceAll('/path/to/', 'out/')).join('\n');
  const second = world.ask(call('call_tool', install), python(making + changing));
  await eventually('the examples', () => second.results.length === 2, 60_000);
  expect(second.results[0].text).toMatch(/^Already installed/);
  expect(second.results[1]).toMatchObject({ failed: false, text: expect.not.stringMatching(/warning/i) });
  await expect
    .poll(() => sent().slice(2))
    .toEqual(['Orders.xlsx', 'Sales report.docx', 'Sales report.pdf', 'Sales review.pptx']);
});
