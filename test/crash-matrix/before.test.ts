// The world has moved on, as when a command has run or a message has gone, and the database does not know.
import { test } from 'vitest';
import { crashAtEveryCommit } from './matrix.ts';

// Each wait within it has a deadline of its own.
test('a kill just before any commit of a turn loses nothing', { timeout: 0 }, () => crashAtEveryCommit('before'));
