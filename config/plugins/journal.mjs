// An example plugin: "plugins": { "journal": "/full/path/to/journal.mjs" }. See docs/abilities/plugins.md.
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';

const fileIn = (cwd) => join(cwd, 'JOURNAL.md');

export const tools = [
  {
    name: 'add_entry',
    description: "Add a dated line to the project's journal.",
    keywords: 'diary log 日志 日记',
    inputSchema: {
      type: 'object',
      properties: { text: { type: 'string', minLength: 1 } },
      required: ['text'],
      additionalProperties: false,
    },
    effects: (_input, { cwd }) => [{ kind: 'write', path: fileIn(cwd) }],
    run: async ({ text }, { cwd }) => {
      await appendFile(fileIn(cwd), `- ${new Date().toISOString().slice(0, 10)} ${text}\n`);
      return 'Added to JOURNAL.md.';
    },
  },
];
