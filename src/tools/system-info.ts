import { existsSync } from 'node:fs';
import { statfs } from 'node:fs/promises';
import os from 'node:os';
import { dirname } from 'node:path';
import { z } from 'zod';
import { duration, size } from '../i18n/format.ts';
import { messageOf } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';
import { VERSION } from '../system/package.ts';
import { defineTool, type Tool } from './contract.ts';

export function systemInfo(timezone: () => string): Tool {
  return defineTool({
    name: 'system_info',
    description: "The current time, and this machine's OS, CPU, memory, disk space and Nodgate version.",
    keywords: 'date clock timezone uptime load ram hardware 时间 日期 几点 时区 系统 电脑 负载 内存 磁盘 硬盘 版本',
    input: z.object({}),
    plan: (_input, { cwd }) => ({
      title: t('Look at the system', '查看系统信息'),
      subject: '',
      effects: [{ kind: 'machine' }],
      async run() {
        const lines = [
          `Time: ${time(timezone())}`,
          `OS: ${os.type()} ${os.release()} (${os.arch()}) on ${os.hostname()}, up ${duration(os.uptime() * 1000).en}`,
          `CPU: ${processor()}`,
          `Memory: ${size(os.freemem())} free of ${size(os.totalmem())}`,
          `Disk of the working folder: ${await disk(cwd)}`,
          `Nodgate: ${VERSION}, on Node ${process.versions.node}`,
        ];
        return { text: lines.join('\n') };
      },
    }),
  });
}

function time(timeZone: string): string {
  const format = new Intl.DateTimeFormat('en-GB', { timeZone, dateStyle: 'full', timeStyle: 'long' });
  return `${format.format(Date.now())} (${timeZone})`;
}

function processor(): string {
  const load = os.loadavg().map((average) => average.toFixed(2));
  return `${os.availableParallelism()} × ${os.cpus()[0]?.model.trim() ?? 'unknown model'}, load ${load.join(' ')}`;
}

async function disk(path: string): Promise<string> {
  // A session's folder is only made on first use.
  if (!existsSync(path) && dirname(path) !== path) return disk(dirname(path));
  try {
    const { bavail, blocks, bsize } = await statfs(path);
    return `${size(bavail * bsize)} free of ${size(blocks * bsize)}`;
  } catch (error) {
    return `unknown (${messageOf(error)})`;
  }
}
