// Resources, prompts and roots, against the official servers.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { FULL_AUTO } from '../../journeys/kit.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { find, matching, real, textsOf, use } from './journey-support.ts';

const skill = (name) => call('load_skill', { name });

test('resources are listed and read, and only a link from a result is read with no card', async () => {
  const world = await InProcessWorld.start({
    defaults: { mode: 'ask' },
    mcpServers: { s: real('everything', 'stdio') },
  });
  const read = (id) => use('read_resource', { uri: `demo://resource/dynamic/${id}` });
  const task = world.ask(
    find('list resources'),
    use('get-resource-links', { count: 2 }),
    read('text/2'),
    read('blob/1'),
    read('text/9'),
    use('list_resources'),
  );
  for (const shown of ['get-resource-links', 'text/9', 'list_resources'])
    world.telegram.press(await world.card(shown), 'Approve');
  await world.telegram.sees(task.answer);
  expect(textsOf(task)).toEqual(
    matching(
      /"mcp__s__list_resources"/,
      /\[link: demo.*call mcp__s__read_resource/s,
      /Resource 2: This is a plaintext/,
      /^\[resource: .*saved as \S+\.txt\]$/,
      /Resource 9/,
      /^demo:\/\/resource\/static.*Templates.*\{resourceId\}/s,
    ),
  );

  world.configure({ approval: { ask: ['mcp__s__*'] } });
  await world.telegram.sees('mcp__s__*');
  await world.reply('/mode custom');
  const ruled = world.ask(skill('s:simple-prompt'), read('text/2'));
  world.telegram.press(await world.card('text/2'), 'Deny');
  await world.telegram.sees(ruled.answer);
  expect(textsOf(ruled).at(-2)).toContain('call mcp__s__get_prompt');
});

test('prompts are skills, but not for a guest, and rules apply to them', async () => {
  const world = await InProcessWorld.start({
    ...FULL_AUTO,
    channels: { telegram: { guests: [2002] } },
    mcpServers: { s: real('everything', 'stdio') },
  });
  const task = await world.turn(
    find('mcp__s__get_prompt'),
    skill('s:simple-prompt'),
    skill('s:args-prompt'),
    use('get_prompt', { name: 's:args-prompt', arguments: { city: '苏州' } }),
    use('get_prompt', { name: 'resource-prompt', arguments: { resourceType: 'Text', resourceId: 1 } }),
  );
  expect(textsOf(task).slice(1)).toEqual(
    matching(
      /cannot grant approval.*simple prompt without/s,
      /mcp__s__get_prompt.*"city"/,
      /weather in 苏州/,
      /Resource 1/,
    ),
  );
  expect(JSON.stringify(task.requests[1])).toContain('s:args-prompt');
  expect((await world.reply('/skills')).text).toContain('s:args-prompt (MCP)');

  const guests = world.task(skill('s:simple-prompt'));
  world.telegram.say(guests.words, { from: 2002 });
  await world.telegram.sees(guests.answer);
  expect(textsOf(guests)).toEqual(matching(/^No skill/));
  expect(JSON.stringify(guests.requests)).not.toContain('args-prompt');

  world.configure({ approval: { deny: ['mcp__s__*'] } });
  await world.telegram.sees('mcp__s__*');
  expect(textsOf(await world.turn(skill('s:simple-prompt'))).at(-1)).toContain('policy refuses');
});

test("roots follow each session's scope, a server that was given a folder keeps to it, and a PDF is one line", async () => {
  const world = await InProcessWorld.create({ ...FULL_AUTO, channels: { telegram: { guests: [2002] } } });
  world.write('mine.txt', 'private words');
  world.write('../docs/a.txt', 'public words');
  world.configure({ mcpServers: { s: real('filesystem'), fixed: real('filesystem', '~/docs') } });
  await world.start();
  const read = (server, name) => call(`mcp__${server}__read_text_file`, { path: world.path(name) });
  const task = await world.turn(
    read('s', 'mine.txt'),
    read('s', '../docs/a.txt'),
    read('fixed', 'mine.txt'),
    read('fixed', '../docs/a.txt'),
  );
  expect(textsOf(task)).toEqual(matching(/^private/, /Access denied/, /Access denied/, /^public/));

  const guests = world.task(read('s', 'mine.txt'));
  world.telegram.say(guests.words, { from: 2002 });
  world.telegram.press(await world.card('mine.txt'), 'Approve');
  await world.telegram.sees(guests.answer);
  expect(textsOf(guests)).toEqual(matching(/Access denied/));
  expect(textsOf(await world.turn(read('s', 'mine.txt'))).at(-1)).toBe('private words');

  // The server's result holds the PDF twice.
  const pdf = `%PDF-1.4\n${'% filler\n'.repeat(5000)}%%EOF\n`;
  world.write('scan', pdf);
  const text = textsOf(await world.turn(use('read_media_file', { path: world.path('scan') }))).at(-1);
  const [, saved] = /^[^\n]{1,200} saved as (\S+\.pdf)\]$/.exec(text);
  expect(readFileSync(saved, 'utf8')).toBe(pdf);
});
