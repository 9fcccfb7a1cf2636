// The scenes run under Vitest because the fakes that they use end with a test.
import { defineConfig } from 'vitest/config';

export default defineConfig({ test: { include: ['scripts/screenshots/console.ts'], testTimeout: 600_000 } });
