// What the console keeps in the gateway's home.
import { join } from 'node:path';

export const consoleTokenPath = (home: string): string => join(home, 'console-token');

export const consoleRunPath = (home: string): string => join(home, 'console-run');

/** Without the token, and only while it listens. */
export const consoleAddressPath = (home: string): string => join(home, 'console-address');

export const consoleFilesPath = (home: string): string => join(home, 'console-files');
