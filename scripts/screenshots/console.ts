// `npm run screenshots` makes the README's pictures: the real console and gateway, with a scripted model and made-up
// spending. With ALL=<folder> it also saves every page there, wide and narrow, light and dark.
import { join } from 'node:path';
import Database from 'better-sqlite3';
import sharp from 'sharp';
import { test } from 'vitest';
import { xlsxOf } from '../../test/documents/workbooks.ts';
import { call } from '../../test/fakes/anthropic.ts';
import { bash } from '../../test/journeys/kit.ts';
import { blankPage, consoleOf, openConsole, PAGES, PHONE } from '../../test/support/console-page.ts';
import { World } from '../../test/support/gateway.ts';

const WIDE = { viewport: { width: 1200, height: 880 } };
const WIDTHS = process.env.ALL ? Object.entries({ wide: WIDE, narrow: PHONE }) : [];
const rowOf = (...texts) =>
  `<row>${texts.map((text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`).join('')}</row>`;
const WORKBOOK = xlsxOf({ 'name="Prices"': rowOf('item', 'price') + rowOf('cake', '4.41') });

/** Plays a morning's work, and leaves two cards open. */
async function play(world, t) {
  async function chat(words, ...steps) {
    world.model.script(words, ...steps);
    world.telegram.say(words, { name: t('Owner', '所有者') });
  }
  async function finished(words, ...steps) {
    await chat(words, ...steps);
    const card = await world.card();
    world.telegram.press(card, card.buttons[0].text);
    await world.telegram.sees(steps.at(-1));
    await world.reply('/new');
  }
  const memory = {
    title: t('Releases', '发版习惯'),
    content: t('Ships on Tuesdays, never after 4 pm.', '每周二发版，下午四点以后不发。'),
  };
  const reminder = {
    name: t('Weekly report', '周报'),
    cron: '0 16 * * 5',
    reminder: t('Send the report.', '该交周报了。'),
  };
  await finished(
    t('Remember how we release', '记住我们的发版习惯'),
    call('save_memory', { ...memory, kind: 'semantic' }),
    t('Noted.', '记住了。'),
  );
  await finished(
    t('Remind me of the weekly report', '每周五提醒我交周报'),
    call('manage_schedule', { action: 'create', ...reminder }),
    t('Fridays at four.', '每周五下午四点提醒你。'),
  );
  await finished(
    t('Clear out the old build cache', '清理旧的构建缓存'),
    bash('rm -rf build/cache'),
    t('It is gone.', '清理好了。'),
  );

  const watch = { name: t('Staging', '测试环境'), every: '5m', watch: { command: 'test -e staging.pid' } };
  await finished(
    t('Tell me when staging is down', '测试环境挂了就告诉我'),
    call('manage_schedule', { action: 'create', ...watch }),
    t('I am watching it.', '已经在监控了。'),
  );
  await finished(
    t('Start the dev server', '启动开发服务器'),
    call('run_bash', { command: 'seq -f "GET /item/%g 200" 40; sleep 600', background: true }),
    t('It is up.', '已经启动。'),
  );
  world.write('prices.csv', 'item,cents\ntea,350\ncake,420\nsoup,600\n');
  world.write(
    '../Nodgate/Skills/deploy/SKILL.md',
    '---\nname: deploy\ndescription: Publish the shop\n---\n1. Run `npm test`\n2. **Push**',
  );
  await finished(
    t('Raise the price of cake', '给蛋糕涨价'),
    call('ask_user', { question: t('By how much?', '涨多少？'), choices: ['5%', '10%'] }),
    call('edit_file', { path: 'prices.csv', old_text: 'cake,420', new_text: 'cake,441' }),
    call('write_file', { path: 'docs/changes.md', content: '# Changes\n\n- Cake costs 5% more.\n' }),
    t('Cake now costs 4.41.', '蛋糕现在是 4.41。'),
  );

  world.write('src/cart.js', 'export const total = (cents, off) =>\n  Math.floor(cents * (1 - off));\n');
  world.write('package.json', '{ "type": "module", "scripts": { "test": "node --check src/cart.js" } }');
  await chat(
    t('The cart total is a cent short. Fix it and push', '购物车总价少了一分钱，修好后推上去'),
    call('read_file', { path: 'src/cart.js' }),
    call('edit_file', {
      path: 'src/cart.js',
      old_text: '  Math.floor(cents * (1 - off));',
      new_text: '  Math.round(cents * (1 - off));',
    }),
    bash('npm test'),
    [
      t(
        'The discount was rounded **down**. It now goes to the nearest cent, and the tests pass.',
        '折扣后的金额被**向下取整**了。已改为四舍五入，测试通过。',
      ),
      call('run_bash', {
        command: 'git commit -am "Round the cart total" && git push origin main',
        purpose: t('Publish the fix', '提交并推送修复'),
      }),
    ],
  );
  world.telegram.press(await world.card('npm test'), t('Approve', '批准'));
  await world.card('git push');

  const words = t('Book a room for the offsite', '给团建订个场地');
  const question = {
    question: t('Which day suits the team?', '大家哪天方便？'),
    choices: t(['Thursday', 'Friday'], ['周四', '周五']),
  };
  world.model.script(words, call('ask_user', question));
  world.telegram.say(words, { from: 1002, name: t('Sam', '阿杰') });
  await world.card(question.question);
}

function spend(world) {
  const db = new Database(join(world.home, 'nodgate.db'));
  const insert = db.prepare("INSERT INTO spending VALUES (date('now', ?), ?, ?, ?, 0, 0, 0, 0)");
  const model = db.prepare('SELECT model FROM spending').pluck().get();
  for (let ago = 1; ago < 30; ago++)
    insert.run(`-${ago} days`, model, 20, (((ago * 37) % 23) + 2) / (ago % 7 > 4 ? 40 : 9));
  db.close();
}

async function staged(world, t, options) {
  const page = await openConsole(world, { locale: t('en-US', 'zh-CN'), reducedMotion: 'reduce', ...options });
  await page.log.getByRole('button', { name: 'edit_file' }).click();
  await page.getByRole('button', { name: t('Approve', '批准'), exact: true }).click({ trial: true });
  await page.mouse.move(0, 0);
  return page;
}

/** With `isWhole`, the window grows until nothing of the page is scrolled away. */
function cameraOf(page, prefix) {
  const viewport = page.viewportSize();
  return async (name, isWhole) => {
    const more = isWhole ? await page.locator('.scroller').evaluate((box) => box.scrollHeight - box.clientHeight) : 0;
    await page.setViewportSize({ ...viewport, height: viewport.height + more });
    for (const colorScheme of ['light', 'dark']) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(process.env.ALL, `${prefix}-${colorScheme}-${name}.png`) });
    }
    await page.setViewportSize(viewport);
  };
}

test.for(['en', 'zh'])('the console in %s', async (language) => {
  const t = (en, zh) => (language === 'zh' ? zh : en);
  const world = await World.start({
    language,
    defaults: { mode: 'auto-edit' },
    projects: { project: '~/project', blog: '~/code/blog' },
    channels: { telegram: { allowFrom: [1001, 1002] } },
  });
  await play(world, t);
  spend(world);
  const best = await staged(world, t, { ...WIDE, deviceScaleFactor: 1.5 });
  await sharp(await best.screenshot())
    .png({ palette: true })
    .toFile(t('docs/images/console.png', 'docs/images/console.zh.png'));

  for (const [width, options] of WIDTHS) {
    const page = await staged(world, t, options);
    const shoot = cameraOf(page, `${language}-${width}`);
    await shoot('session');
    await page.button(t('Edit', '修改')).click();
    await shoot('edit');
    await page.locator('.tray-line').click();
    await page.button(t('Folders and files', '文件夹和文件')).click();
    await shoot('question');
    await page.button(t('Folders and files', '文件夹和文件')).click();
    await page.box.fill('/');
    await shoot('commands');
    await page.box.fill('');
    await page.locator('.tray-bar').click();
    if (width === 'narrow') await page.button(t('Menu', '菜单')).click();
    await page.getByRole('searchbox').fill('4.41');
    await page.locator('.passage').waitFor();
    await shoot('search');
    await page.locator('.passage').click();
    await page.locator('.tray-bar').click();
    await page.button(t('Diff', '查看改动')).click();
    await page.locator('.diffs .code').last().scrollIntoViewIfNeeded();
    await shoot('changes');
    await page.locator('.project-chip').click();
    await page.locator('.project').first().waitFor();
    await shoot('project');
    await page.button(t('Delete this session', '删除本会话')).click();
    await page.getByRole('dialog').waitFor();
    await shoot('delete');
    await page.keyboard.press('Escape');
    await page.button(t('Folders and files', '文件夹和文件')).click();
    const own = await page.locator('.side-panel li code').nth(1).innerText();
    world.write(join(own.replace('~', world.root), 'output/prices.xlsx'), WORKBOOK);
    await page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));
    await page.getByTitle('output/prices.xlsx').waitFor();
    await shoot('folders');
    await page.getByTitle('output/prices.xlsx').click();
    await page.getByRole('dialog').getByText('cake').waitFor();
    await shoot('preview');
    await page.keyboard.press('Escape');
    for (const name of PAGES) {
      await page.visit(name);
      if (['audit', 'jobs', 'skills'].includes(name)) await page.locator('.rows summary').first().click();
      if (name === 'jobs') await page.locator('.job pre').waitFor();
      await shoot(name);
    }
    await page.visit('agents');
    await page.getByRole('button', { name: /reviewer$/ }).click();
    await shoot('agent');
  }
});

test.runIf(process.env.ALL).for(['en', 'zh'])('the settings in %s', async (language) => {
  const world = await World.start({ language, providers: undefined, channels: undefined });
  const { origin, token } = await consoleOf(world);
  const tabs = [];
  for (const [width, options] of WIDTHS) {
    const page = await blankPage({ reducedMotion: 'reduce', ...options });
    const shoot = cameraOf(page, `${language}-${width}`);
    await page.goto(`${origin}/#token=${token}`);
    await page.getByRole('button', { name: 'Claude' }).click();
    await shoot('settings-first-run', true);
    tabs.push({ page, shoot });
  }
  world.configure({
    providers: { anthropic: { apiKey: world.model.apiKey, baseUrl: world.model.url } },
    channels: { telegram: { token: world.telegram.token, apiRoot: world.telegram.url, allowFrom: [1001] } },
  });
  for (const { page, shoot } of tabs) {
    await page.goto(`${origin}/#/settings`);
    await page.locator('.settings-index a').first().waitFor();
    await shoot('settings', true);
    for (const hash of await page.locator('.settings-index a').evaluateAll((links) => links.map(({ hash }) => hash))) {
      await page.goto(`${origin}/${hash}`);
      await page.locator('.settings-group').first().waitFor();
      await shoot(`settings-${hash.split('/').at(-1)}`, true);
    }
  }
});
