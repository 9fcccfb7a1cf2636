import { automations } from './automations.ts';
import { calendar } from './calendar.ts';
import type { Feature, Parts } from './contract.ts';
import { knowledge } from './knowledge.ts';
import { memory } from './memory.ts';
import { messaging } from './messaging.ts';
import { skills } from './skills.ts';

export const FEATURES: ((parts: Parts) => Feature)[] = [memory, skills, knowledge, automations, calendar, messaging];
