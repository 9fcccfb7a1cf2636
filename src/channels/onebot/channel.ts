import type { OnebotConfig } from '../../config/schema/channels/onebot.ts';
import type { Channel, ChannelHost } from '../contract.ts';
import { Connection } from './connection.ts';
import { fetchFile } from './files.ts';
import { Inbound } from './inbound.ts';
import { createCarrier } from './outbound.ts';

/** Sends share the socket with events, so they fail with `retry` until `run` has connected. */
export function createOnebot(config: OnebotConfig, host: ChannelHost): Channel {
  const connection = new Connection(config, host);
  const inbound = new Inbound(connection.call, host);
  return {
    ...createCarrier(connection, config.sendsPerMinute),
    personal: true,
    run: async (signal) => {
      await connection.run(
        signal,
        (event) => (event.post_type === 'notice' ? inbound.takeNotice(event) : inbound.take(event)),
        () => inbound.resume(),
      );
      await inbound.idle();
    },
    download: ({ ref }, signal) => fetchFile(connection, config, ref, signal),
  };
}
