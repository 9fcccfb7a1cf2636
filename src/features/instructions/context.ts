// Gives the model the instructions of its working folder, and says so when there are no longer any.
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import type { ContextProvider, ContextRequest } from '../../agent/requests/context-provider.ts';
import type { Config } from '../../config/schema.ts';
import type { Core } from '../../gateway/core.ts';
import { realPath } from '../../system/paths.ts';
import { findInstructions, readInstructions } from './files.ts';
import { formatInstructions, NO_INSTRUCTIONS } from './format.ts';

const MAX_BYTES = 32 * 1024;
const MAX_CACHED = 16;

type Dependencies = Pick<Core, 'db' | 'config' | 'gate' | 'mask' | 'sessions' | 'settings' | 'models'>;

export function instructionsContext(deps: Dependencies): ContextProvider {
  const { db, config, gate, mask, sessions, settings, models } = deps;
  const home = realPath(homedir(), '/');
  /** Keyed by config, because the text depends on its secrets and deny rules. */
  const cache = new WeakMap<Config, Map<string, string>>();

  const current = ({ sessionId, cwd, audience }: ContextRequest): string => {
    if (audience === 'guest') return '';
    const session = sessions.byId(sessionId);
    const found = findInstructions({ cwd, home, sessions: realPath(dirname(session.folder), '/') });
    if (found.length === 0) return '';
    // They are sent again after each compaction, so they must leave most of a small context window free.
    const tokens = Math.min(
      models.info(settings.model(session))?.contextTokens ?? Infinity,
      config().limits.contextTokens,
    );
    const budget = Math.min(MAX_BYTES, Math.floor(tokens / 2));

    const key = JSON.stringify([cwd, budget, found]);
    const texts = cache.get(config()) ?? new Map<string, string>();
    const known = texts.get(key);
    if (known !== undefined) return known;
    const isHidden = gate.hiddenPaths('read_file', { cwd });
    const files = readInstructions(
      found.filter(({ real }) => !isHidden(real) && !gate.isProtected(real) && !gate.secrets.has(real)),
    );
    const masked = files.map(({ path, text }) => ({ path, text: mask(text) }));
    const text = files.length > 0 ? formatInstructions(masked, budget) : '';
    if (texts.size >= MAX_CACHED) texts.clear();
    cache.set(config(), texts.set(key, text));
    return text;
  };

  return (request) => {
    const text = current(request);
    if (text) request.markOutsideText();
    const wasInstructed = db.get('SELECT 1 FROM instructed_sessions WHERE session_id = ?', request.sessionId);
    if (text && !wasInstructed) db.run('INSERT INTO instructed_sessions VALUES (?)', request.sessionId);
    return { instructions: text || (wasInstructed ? NO_INSTRUCTIONS : '') };
  };
}
