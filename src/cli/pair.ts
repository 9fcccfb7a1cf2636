import { openHome } from '../config/home.ts';
import { askGateway } from '../gateway/control.ts';
import { Problem } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';
import { printAnswer } from './output.ts';

export async function pair(): Promise<number> {
  const answer = await askGateway(openHome(process.env), { op: 'pair' });
  if (!answer)
    throw new Problem(
      t('Nodgate is not running. Run "nodgate start" first.', 'Nodgate 没有在运行。请先运行“nodgate start”。'),
    );
  return printAnswer(answer);
}
