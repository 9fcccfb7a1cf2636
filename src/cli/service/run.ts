// What the service manager starts. What a restart cannot cure is waited out here, so that the service does not spin.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openHome } from '../../config/home.ts';
import { isGatewayRunning } from '../../gateway/control.ts';
import { joined, type Text, t } from '../../i18n/text.ts';
import { rotateServiceOutput } from '../../system/log.ts';
import { warn } from '../output.ts';
import { start } from '../start.ts';
import { configProblem } from '../status.ts';
import { keepAwake } from './awake.ts';
import { savedEnvironment } from './environment.ts';

const LOOK_EVERY_MS = 2000;

async function obstacle(home: string): Promise<Text | undefined> {
  if (await isGatewayRunning(home)) return t('Waiting for the other gateway to stop.', '等待另一个网关停止。');
  const problem = configProblem(home, process.env);
  return problem && joined([t('Waiting for the config to be fixed:', '等待配置修正：'), problem]);
}

export async function run(staysAwake: boolean): Promise<number> {
  const home = openHome(process.env);
  rotateServiceOutput(join(home, 'logs'));
  Object.assign(process.env, savedEnvironment(home));
  let told: string | undefined;
  for (let why = await obstacle(home); why; why = await obstacle(home)) {
    if (why.en !== told) await warn(why);
    told = why.en;
    await sleep(LOOK_EVERY_MS);
  }
  if (staysAwake) keepAwake((why) => void warn(why));
  return start(() => false, { isService: true });
}
