// Indexes the large database, and times searches in it and the erasing of one session.
import { statSync } from 'node:fs';
import { MESSAGES, SESSIONS } from './large-database.mjs';
import { median } from './round.mjs';
import { loadSource } from './source.mjs';

const PASSES = 7;

/** Each with the number of sessions that it must find, so that a wrong answer cannot pass for a quick one. */
const QUERIES = [
  ['a word that was said once', 'zebrafish', 1],
  ['two Chinese characters, said once', '楼梯', 1],
  ['the commonest word', 'the', 8],
  ['the commonest Chinese character', '的', 8],
  ['a rare and three common words', 'the of and zebrafish', 1],
  ['common words, never in one message', 'the of 我们 项目', 8],
  ['a Chinese sentence that nobody said', '我们的项目对疏散宽度有什么要求', 0],
];

async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export async function searchCosts(path) {
  const { Database, SessionSearch, Sessions, eraseRows } = await loadSource('search', [
    'agent/search/session-search',
    'agent/sessions/sessions',
    'gateway/forgetting/rows',
    'store/database',
  ]);
  const bytesBefore = statSync(path).size;
  const db = new Database(path);
  try {
    const search = new SessionSearch(db, new Sessions(db), (text) => text);
    const steps = [];
    for (let hasMore = true; hasMore; ) steps.push(await timed(() => (hasMore = search.index.step())));
    const { count } = db.get('SELECT count(*) AS count FROM session_words');
    if (count !== MESSAGES) throw new Error(`Only ${count} messages were indexed.`);

    const searches = [];
    for (const [title, query, expected] of QUERIES) {
      const find = () => {
        const { length } = search.find(query, { limit: 8, passageLength: 70 }).matches;
        if (length !== expected) throw new Error(`"${query}" found ${length} sessions.`);
      };
      const times = [];
      for (let pass = 0; pass < PASSES; pass++) times.push(await timed(find));
      searches.push([title, median(times)]);
    }
    const indexBytes = statSync(path).size - bytesBefore;
    const forgetMs = await timed(async () => {
      await eraseRows(db, [SESSIONS / 2]);
      await search.index.rewrite('session_words', async () => {});
      await db.scrub();
    });
    const indexMs = steps.reduce((sum, each) => sum + each);
    return { searches, indexMs, stepMs: median(steps), indexBytes, forgetMs };
  } finally {
    db.close();
  }
}
