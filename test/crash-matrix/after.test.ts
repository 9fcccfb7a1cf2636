// The database holds an intent or a result, and nothing has yet been done about it.
import { test } from 'vitest';
import { crashAtEveryCommit } from './matrix.ts';

// Each wait within it has a deadline of its own.
test('a kill just after any commit of a turn loses nothing', { timeout: 0 }, () => crashAtEveryCommit('after'));
