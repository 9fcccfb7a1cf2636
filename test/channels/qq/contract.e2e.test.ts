import { FakeQq } from '../../fakes/qq.ts';
import { keepsTheChannelContract } from '../contract.ts';
import { platformOf } from './support.ts';

keepsTheChannelContract('QQ', async () => platformOf(await FakeQq.start()));
