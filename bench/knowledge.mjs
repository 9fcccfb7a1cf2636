// Times a search of the knowledge base over 10,000 passages in 250 files, half Chinese and half English.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { median } from './round.mjs';
import { loadSource } from './source.mjs';

const FILES = 250;
const PASSAGES_PER_FILE = 40;
const PASSES = 30;

const COMMON = {
  en: 'the of and to a in is for what be that with on as by are'.split(' '),
  zh: '的 是 在 和 了 不 应 有 对 为 多少 要求 项目 可以 进行 我们'.split(' '),
};
const EXPECTED = { en: 'The minimum width of an escape stair is 1.1 m.', zh: '疏散楼梯的最小净宽度不应小于1.1米。' };

/** With the text that each must find first, so that a wrong answer cannot pass for a quick one. */
const QUERIES = {
  楼梯: EXPECTED.zh,
  我们的项目对疏散楼梯的宽度要求是多少: EXPECTED.zh,
  'escape stair': EXPECTED.en,
  'what is the minimum width of a stair in the building': EXPECTED.en,
};

/** Seeded prose whose words follow Zipf's law, so that the commonest are in nearly every passage. */
export function proseGenerator() {
  let seed = 1;
  const word = (language) => {
    seed = (seed * 48_271) % 2_147_483_647;
    const rank = Math.floor(20_000 ** (seed / 2_147_483_647)) - 1;
    const rare = language === 'en' ? `w${rank}` : String.fromCharCode(0x4e00 + (rank % 2500), 0x4e00 + (rank % 1999));
    return COMMON[language][rank] ?? rare;
  };
  return (language) => {
    const words = Array.from({ length: language === 'en' ? 130 : 300 }, () => word(language));
    return words.join(language === 'en' ? ' ' : '').slice(0, 700);
  };
}

function createFiles(folder) {
  const prose = proseGenerator();
  mkdirSync(folder);
  for (let file = 0; file < FILES; file++) {
    const language = file % 2 ? 'zh' : 'en';
    const passages = Array.from({ length: PASSAGES_PER_FILE }, () => prose(language));
    if (file === 100 || file === 101) passages[20] += ` ${EXPECTED[language]}`;
    writeFileSync(join(folder, `${file}.txt`), passages.join('\n'));
  }
}

async function time(query, searcher) {
  const began = performance.now();
  const { hits } = await searcher.find(query, 6);
  const tookMs = performance.now() - began;
  if (!hits[0]?.text.includes(QUERIES[query])) throw new Error(`The search for "${query}" missed its passage.`);
  return tookMs;
}

/** The median time of a search, including its check for changed files, in milliseconds, for the slowest of the queries. */
export async function knowledgeMs() {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'nodgate-bench-')));
  const { openKnowledge, blockedByGate, Database, Outbox, Gate, ConfigStore } = await loadSource('knowledge', [
    'features/knowledge/knowledge-base',
    'store/database',
    'outbox/outbox',
    'approval/gate',
    'config/store',
  ]);
  const [gatewayHome, folder] = ['.nodgate', 'documents'].map((name) => join(home, name));
  mkdirSync(gatewayHome);
  writeFileSync(join(gatewayHome, 'config.json'), '{}');
  const db = new Database(join(gatewayHome, 'nodgate.db'));
  try {
    createFiles(folder);
    const store = new ConfigStore(gatewayHome, process.env);
    const gate = new Gate({ freshConfig: () => store.refresh(), gatewayHome, userHome: home, env: () => ({}) });
    const outbox = new Outbox(db, (text) => text);
    const base = openKnowledge({ db, outbox, log: console, blockedPaths: blockedByGate({ gate, home }) });
    base.imports.add({ channel: 'terminal', chat: 'bench' }, [folder]);
    base.indexer.wake();
    while (base.imports.current()) await new Promise((resolve) => setTimeout(resolve, 50));
    const passages = base.store.passageCount();
    if (passages !== FILES * PASSAGES_PER_FILE) throw new Error(`${passages} passages were imported.`);
    const medians = [];
    for (const query of Object.keys(QUERIES)) {
      const times = [];
      for (let pass = 0; pass < PASSES; pass++) times.push(await time(query, base.searcher));
      medians.push(median(times));
    }
    return Math.max(...medians);
  } finally {
    db.close();
    rmSync(home, { recursive: true, force: true });
  }
}
