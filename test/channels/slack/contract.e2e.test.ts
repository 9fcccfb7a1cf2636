import { keepsTheChannelContract } from '../contract.ts';
import { startPlatform } from './support.ts';

keepsTheChannelContract('Slack', startPlatform);
