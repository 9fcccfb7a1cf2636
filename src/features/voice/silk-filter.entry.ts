// A process of its own, since a damaged recording can keep the decoder busy: SILK in, 16-bit samples out.
import { buffer } from 'node:stream/consumers';
import { decode } from 'silk-wasm';

const { data } = await decode(await buffer(process.stdin), Number(process.argv[2]));
process.stdout.write(data);
