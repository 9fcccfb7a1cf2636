// Preloaded into a gateway, it replaces DNS.
import dns from 'node:dns';
import { fakeLookup } from '../fakes/dns.mjs';

dns.promises.lookup = fakeLookup(console.log);
