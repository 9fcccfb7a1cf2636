import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { AddressSources } from '../../src/approval/address-sources.ts';
import { Sites } from '../../src/approval/sites.ts';
import { Database } from '../../src/store/database.ts';
import { scratchFolder } from '../support/util.ts';

test('a link on a fetched page may be followed by the model, but not by an external client', () => {
  const db = new Database(join(scratchFolder(), 'state.db'));
  onTestFinished(() => db.close());
  db.run('PRAGMA foreign_keys = OFF');
  const sources = new AddressSources(db, new Sites(db));
  const call = { sessionId: 1, turnId: 1, callId: 1 };
  const fetch = { kind: 'fetch', url: 'https://other.example/next', reach: 'public' };
  sources.recordLinks(call, { page: 'https://docs.example/', urls: [fetch.url] });

  expect(sources.sourceOf(fetch, call, false)).toBe('link');
  expect(sources.sourceOf(fetch, { ...call, external: true }, false)).toBe('made-up');
});
