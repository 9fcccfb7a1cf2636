import { findProgram } from '../../src/system/programs.ts';
import { probeSandbox } from '../../src/system/sandbox/probe.ts';

/** Skips a test on a user's machine that lacks something. In CI nothing may be lacking. */
export function needs({ skip }, present, what) {
  if (present) return;
  if (process.env.CI) throw new Error(`CI needs ${what}`);
  skip(`needs ${what}`);
}

export function needsSandbox(context) {
  const sandbox = probeSandbox(process.env);
  needs(context, sandbox.works, `a sandbox: ${sandbox.problem?.en}`);
  needs(context, findProgram(['python3'], process.env), 'python3');
}

/** The PATH with `folder` in front, and without npm's additions, which the gateway drops with all that precedes them. */
export function pathWith(folder) {
  return `${folder}:${process.env.PATH.replace(/^.*node-gyp-bin:/, '')}`;
}
