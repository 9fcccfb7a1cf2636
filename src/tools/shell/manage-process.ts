import { z } from 'zod';
import { clipped, duration } from '../../i18n/format.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { defineTool, type Plan, type Tool } from '../contract.ts';
import type { BackgroundProcesses, ProcessSummary } from './background.ts';
import { report } from './command.ts';

const DEFAULT_LINES = 100;
const COMMAND_LENGTH = 200;

export function manageProcess(background: BackgroundProcesses): Tool {
  return defineTool({
    name: 'manage_process',
    description: "List this session's background processes, read the output of one, or stop it with its children.",
    keywords: 'kill job server log running 后台 进程 任务 日志 输出 停止 结束',
    input: z.object({
      action: z.enum(['list', 'read', 'stop']),
      id: z.number().int().optional().describe('For read and stop'),
      lines: z.number().int().positive().optional().describe(`How many of the last lines; default ${DEFAULT_LINES}`),
    }),
    plan({ action, id, lines = DEFAULT_LINES }, { sessionId }): Plan {
      if (action === 'list') {
        const run = () => ({ text: listing(background.list(sessionId)) });
        return { title: t('List background processes', '列出后台进程'), subject: '', effects: [], run };
      }
      if (id === undefined) {
        throw new Problem(t('Give the id of the process. The list has it.', '请给出进程编号，可在列表中查看。'));
      }
      return {
        title: action === 'read' ? t("Read a process's output", '查看进程输出') : t('Stop a process', '停止进程'),
        subject: `#${id}`,
        effects: action === 'stop' ? [{ kind: 'halt' }] : [],
        async run() {
          if (action === 'stop') await background.stop(sessionId, id);
          const found = background.read(sessionId, id);
          if (found) return { text: report(lastLines(found.output, lines), stateOf(found)) };
          return { text: `This session has no process ${id}.\n${listing(background.list(sessionId))}`, failed: true };
        },
      };
    },
  });
}

function stateOf({ outcome, startedAt }: ProcessSummary): string {
  return outcome ?? `Running for ${duration(Date.now() - startedAt).en}.`;
}

function listing(processes: ProcessSummary[]): string {
  const lines = processes.map(
    (entry) => `${entry.id}: ${clipped(entry.command.replace(/\s+/g, ' '), COMMAND_LENGTH)} [${stateOf(entry)}]`,
  );
  return lines.join('\n') || 'There are no background processes in this session.';
}

function lastLines(output: string, count: number): string {
  const lines = output.trimEnd().split('\n');
  if (lines.length <= count) return output;
  return [`[… Earlier lines left out. To see them, set lines: ${lines.length} …]`, ...lines.slice(-count)].join('\n');
}
