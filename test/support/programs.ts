import { TestRunner } from 'vitest';
import { findProgram } from '../../src/system/programs.ts';
import { probeSandbox } from '../../src/system/sandbox/probe.ts';

/** Read once, because an in-process gateway replaces the environment while it runs. */
const IS_CI = Boolean(process.env.CI);

/** Skips a test on a user's machine that lacks something. In CI nothing may be lacking. */
export function needs({ skip }, present, what) {
  if (present) return;
  if (IS_CI) throw new Error(`CI needs ${what}`);
  skip(`needs ${what}`);
}

/** For a helper that runs git: it skips whichever test has called it. */
export function needsGit() {
  needs(TestRunner.getCurrentTest().context, findProgram(['git'], process.env), 'git');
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
