// What a watch checks, and what one look at it finds.
import type { ScopeFolder } from '../../../approval/risks.ts';
import type { Text } from '../../../i18n/text.ts';

export interface WatchedUrl {
  url: string;
  /** Its card showed that it is on this computer or a private network. */
  isPrivate: boolean;
}

export interface WatchedCommand {
  command: string;
  /** Real paths. `folder` is that of the session which set it up. */
  cwd: string;
  folder: string;
  /** That session's read-only folders, and its agent, whose limits still bind the command. */
  readOnly: ScopeFolder[];
  agent?: string;
  /** The secret files that its card said it reads. */
  reveals: string[];
  /** Set if it was made in a trusted project. `sites` are the hosts that a sandboxed command reaches. */
  access?: 'sandbox' | 'full';
  sites?: string[];
}

export interface ContentTest {
  /** Without this text, it is failing. */
  contains?: string;
  /** It speaks when this text comes or goes. */
  appears?: string;
  changes?: boolean;
}

export type Watch = (WatchedUrl | WatchedCommand) & ContentTest;

export interface Look {
  isGood: boolean;
  /** Markdown, such as `HTTP 503`. */
  status: Text;
  /** The page or the output. It comes from outside, and is not masked yet. */
  text: string;
  /** Stands for the content that is watched, if any is. */
  mark?: string;
  /** Nothing answered, and this computer may be what lacks the connection. */
  needs?: 'internet' | 'network';
}

/** The most that is read of a page or of a command's output. */
export const MAX_CONTENT_BYTES = 5 * 1024 * 1024;

export function readsContent({ contains, appears, changes }: ContentTest): boolean {
  return !!(contains || appears || changes);
}
