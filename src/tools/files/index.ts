import type { Database } from '../../store/database.ts';
import type { Tool } from '../contract.ts';
import { copyFileTool } from './copy.ts';
import { editFilesTool, editFileTool } from './edit.ts';
import { findFilesTool } from './find.ts';
import type { Journal } from './journal.ts';
import { listDirTool } from './list.ts';
import { readFileTool } from './read.ts';
import { searchFilesTool } from './search.ts';
import { SeenFiles } from './seen.ts';
import { writeFileTool } from './write.ts';
import { Writer } from './writer.ts';

export function fileTools(db: Database, journal: Journal): Tool[] {
  const seen = new SeenFiles(db);
  const writer = new Writer(journal, seen);
  return [
    readFileTool(seen),
    listDirTool(),
    searchFilesTool(),
    writeFileTool(writer),
    editFileTool(writer),
    findFilesTool(),
    editFilesTool(writer),
    copyFileTool(writer),
  ];
}
