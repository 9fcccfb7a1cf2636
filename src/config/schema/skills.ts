// Where skills are found.

import { z } from 'zod';
import { packagePath } from '../../system/package.ts';
import * as field from '../fields.ts';

/** This file is as deep as the built chunks, so `../..` is the package from either. */
export const BUILT_IN_SKILLS = packagePath('config/skills');
export const OWN_SKILLS = '~/Nodgate/Skills';

export const skills = z.strictObject({
  folders: field
    .list(field.folder)
    .default([])
    .describe('More folders of skills, besides ~/Nodgate/Skills. They are only read.'),
});
