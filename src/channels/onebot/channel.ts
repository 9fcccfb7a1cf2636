import type { OnebotConfig } from '../../config/schema-channels/onebot.ts';
import type { Channel, ChannelHost } from '../contract.ts';
import { Client } from './client.ts';
import { fetchFile } from './files.ts';
import { Inbound } from './inbound.ts';
import { createCarrier } from './outbound.ts';

/** Sends share the socket with events, so they fail with `retry` until `run` has connected. */
export function createOnebot(config: OnebotConfig, host: ChannelHost): Channel {
  const client = new Client(config, host);
  const inbound = new Inbound(client.call, host);
  return {
    ...createCarrier(client, config.sendsPerMinute),
    personal: true,
    run: async (signal) => {
      await client.run(signal, (message) => inbound.take(message));
      await inbound.idle();
    },
    download: ({ ref }, signal) => fetchFile(client, config.url, ref, signal),
  };
}
