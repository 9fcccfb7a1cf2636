// What the service manager starts. It waits while there is a problem that a restart cannot fix, to avoid a restart loop.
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
import { ALLOCATOR, savedEnvironment } from './environment.ts';

const POLL_INTERVAL_MS = 2000;

async function reasonToWait(home: string): Promise<Text | undefined> {
  if (await isGatewayRunning(home)) return t('Waiting for the other gateway to stop.', '等待另一个网关停止。');
  const problem = configProblem(home, process.env);
  return problem && joined([t('Waiting for the config to be fixed:', '等待配置修正：'), problem]);
}

export async function run(staysAwake: boolean): Promise<number> {
  const home = openHome(process.env);
  rotateServiceOutput(join(home, 'logs'));
  Object.assign(process.env, savedEnvironment(home));
  // They have had their effect, and would slow the programs that the gateway starts.
  for (const name of Object.keys(ALLOCATOR)) delete process.env[name];
  let reported: string | undefined;
  for (let why = await reasonToWait(home); why; why = await reasonToWait(home)) {
    if (why.en !== reported) await warn(why);
    reported = why.en;
    await sleep(POLL_INTERVAL_MS);
  }
  if (staysAwake) keepAwake((why) => void warn(why));
  return start(() => false, { isService: true });
}
