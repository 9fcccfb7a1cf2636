/**
 * How a program uses a path. `list` sees names and sizes, `read` sees content, `fill` puts files into a folder, and
 * `remove` acts on a link itself, not on its target.
 */
export type Access = 'list' | 'read' | 'write' | 'fill' | 'remove';

/** How far a program goes into a folder: not at all, through all of it, or also through the links inside it. */
export type Depth = 'entry' | 'tree' | 'links';
