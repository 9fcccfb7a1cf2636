/** Stands in for `dns.promises.lookup`: inside.test is this computer, and no other name exists. */
export function fakeLookup(print) {
  return async (host) => {
    print(`lookup ${host}`);
    if (host === 'inside.test') return [{ address: '127.0.0.1', family: 4 }];
    throw Object.assign(new Error(`No such host: ${host}`), { code: 'ENOTFOUND' });
  };
}
