import type { Host } from '../gateway/core.ts';
import type { Gateway } from '../gateway/gateway.ts';

/**
 * A whole gateway in this process, so whatever is sent to a bot meanwhile is stored and, unless it is on `standby`,
 * answered as usual. Rejects with `HomeInUse` if another one runs.
 */
export async function startTemporaryGateway(
  say: Host['announce'],
  { standby }: Pick<Host, 'standby'> = {},
): Promise<Gateway> {
  const [{ openBase }, { startGateway }, { FEATURES }] = await Promise.all([
    import('../gateway/base.ts'),
    import('../gateway/gateway.ts'),
    import('../features/list.ts'),
  ]);
  const base = openBase(process.env, () => false);
  const logRejection = (error: unknown): void => base.log.error({ err: error }, 'unhandled rejection');
  process.on('unhandledRejection', logRejection);
  // Not shown: the gateway's own pairing codes, and the console's address, which `start` shows.
  let hasStarted = false;
  const gateway = await startGateway(base, FEATURES, {
    env: process.env,
    standby,
    announce: (text, secret) => hasStarted && !secret && say(text),
  });
  hasStarted = true;
  return { stop: () => gateway.stop().finally(() => process.off('unhandledRejection', logRejection)) };
}
