// Preloaded into a gateway, it stands in for DNS: inside.test is this computer, and no other name exists.
import dns from 'node:dns';

dns.promises.lookup = async (host) => {
  console.log(`lookup ${host}`);
  if (host === 'inside.test') return [{ address: '127.0.0.1', family: 4 }];
  throw Object.assign(new Error(`No such host: ${host}`), { code: 'ENOTFOUND' });
};
