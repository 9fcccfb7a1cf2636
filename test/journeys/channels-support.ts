import { FakeOnebot } from '../fakes/onebot.ts';

export const QQ_OWNER = 3001;

/** A world with Telegram and OneBot that is not started yet. `onQq` is `world.turn` in the other app. */
export async function twoApps(World, changes = {}) {
  const qq = await FakeOnebot.start();
  const world = await World.create({ channels: { onebot: qq.config(QQ_OWNER) } });
  world.configure(changes);
  const onQq = async (...steps) => {
    const task = world.task(...steps);
    await qq.connected();
    qq.say(task.words);
    await qq.sees(task.answer);
    return task;
  };
  return { world, qq, onQq };
}

export async function started(World, changes) {
  const apps = await twoApps(World, changes);
  await apps.world.start();
  await apps.qq.connected();
  return apps;
}
export const systemOf = (task) => JSON.stringify(task.requests[0].system);
