// Compiles src/ into a fresh dist/ and makes the bin executable.
import { execFileSync } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';

rmSync('dist', { recursive: true, force: true });
try {
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: 'inherit' });
} catch {
  rmSync('dist', { recursive: true, force: true });
  process.exit(1);
}
chmodSync('dist/cli/main.js', 0o755);
