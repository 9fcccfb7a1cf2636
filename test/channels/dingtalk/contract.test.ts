import { keepsTheChannelContract } from '../contract.ts';
import { startPlatform } from './platform.ts';

keepsTheChannelContract('DingTalk', startPlatform);
