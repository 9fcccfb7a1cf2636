import fc from 'fast-check';

// A fixed seed keeps a run repeatable; `SEED=7 npm test` explores other cases.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 1) });
