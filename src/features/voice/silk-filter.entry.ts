// Decodes SILK to 16-bit samples. It is a separate process, since a damaged recording can keep the decoder busy.
import { buffer } from 'node:stream/consumers';
import { decode } from 'silk-wasm';

const { data } = await decode(await buffer(process.stdin), Number(process.argv[2]));
process.stdout.write(data);
