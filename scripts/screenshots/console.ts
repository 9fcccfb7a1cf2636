// `npm run screenshots` makes the README's pictures: the real console and gateway, with a scripted model and made-up
// spending. With ALL=<folder> it also saves every page there, wide and narrow, light and dark.
import { join } from 'node:path';
import Database from 'better-sqlite3';
import sharp from 'sharp';
import { test } from 'vitest';
import { call } from '../../test/fakes/anthropic.ts';
import { bash } from '../../test/journeys/kit.ts';
import { openConsole, PAGES, PHONE } from '../../test/support/console-page.ts';
import { World } from '../../test/support/gateway.ts';

const WIDE = { viewport: { width: 1200, height: 840 } };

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

test.for(['en', 'zh'])('the console in %s', async (language) => {
  const t = (en, zh) => (language === 'zh' ? zh : en);
  const world = await World.start({
    language,
    defaults: { mode: 'auto-edit' },
    channels: { telegram: { allowFrom: [1001, 1002] } },
  });
  await play(world, t);
  spend(world);
  const best = await staged(world, t, { ...WIDE, deviceScaleFactor: 1.5 });
  await sharp(await best.screenshot())
    .png({ palette: true })
    .toFile(t('docs/images/console.png', 'docs/images/console.zh.png'));

  for (const [width, options] of process.env.ALL ? Object.entries({ wide: WIDE, narrow: PHONE }) : []) {
    const page = await staged(world, t, options);
    const shoot = async (name) => {
      for (const colorScheme of ['light', 'dark']) {
        await page.emulateMedia({ colorScheme });
        await page.screenshot({ path: join(process.env.ALL, `${language}-${width}-${colorScheme}-${name}.png`) });
      }
    };
    await shoot('session');
    await page.button(t('Edit', '修改')).click();
    await shoot('edit');
    await page.locator('.tray-line').click();
    await page.button(t('Folders and files', '文件夹和文件')).click();
    await shoot('question');
    await page.button(t('Folders and files', '文件夹和文件')).click();
    await page.box.fill('/');
    await shoot('commands');
    for (const name of PAGES) {
      await page.visit(name);
      await shoot(name);
    }
    await page.getByRole('button', { name: /reviewer$/ }).click();
    await shoot('agent');
  }
});
