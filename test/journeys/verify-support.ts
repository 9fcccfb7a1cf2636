import { FakeRobot } from '../fakes/robots.ts';

export async function verifying(World, command, changes = {}) {
  const robot = await FakeRobot.start('wecom');
  const notify = { when: 'always', targets: { team: robot.target } };
  const world = await World.start({ defaults: { mode: 'auto-edit' }, notify, ...changes });
  await world.reply(`/verify ${command}`);
  return { world, robot };
}
