// Half of the matrix, so that the halves run side by side.
import { test } from 'vitest';
import { crashAtEveryOtherCommit } from './matrix.ts';

// Each wait within it has a deadline of its own.
test('a kill at any even commit of a turn loses nothing', { timeout: 0 }, () => crashAtEveryOtherCommit(2));
