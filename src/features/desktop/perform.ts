// Runs approved steps. The model sees a scaled-down screenshot, and gives positions in its pixels.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { plainText } from '../../i18n/markdown.ts';
import { Problem, textOf } from '../../i18n/problem.ts';
import { joined, type Text, t } from '../../i18n/text.ts';
import type { Image } from '../../system/images.ts';
import { pause } from '../../system/pause.ts';
import { type ExchangeResult, exchange } from '../../system/process-exchange.ts';
import type { ToolResult } from '../../tools/contract.ts';
import type { Command, Size } from './backends.ts';
import { type Desktop, firstInstalled } from './detect.ts';
import type { Step } from './steps.ts';

/** Small enough that no provider shrinks it again, which would shift every position. */
const MAX_SCREENSHOT = { side: 1366, pixels: 1_100_000 };
/** Time for a window to react before the next step. */
const SETTLE_MS = 300;
const TIMEOUT_MS = { base: 20_000, perCharacter: 300 };

function screenshotSize({ width, height }: Size): Size {
  const scale = Math.min(
    1,
    MAX_SCREENSHOT.side / Math.max(width, height),
    Math.sqrt(MAX_SCREENSHOT.pixels / (width * height)),
  );
  return { width: Math.round(width * scale), height: Math.round(height * scale) };
}

/** Converts a position in the screenshot to the centre of the screen area that this pixel covers. */
function toScreenPosition(step: Step, screen: Size): Step {
  if (!('x' in step)) return step;
  const { width, height } = screenshotSize(screen);
  if (step.x >= width || step.y >= height) {
    const [position, shown] = [`(${step.x}, ${step.y})`, `${width}×${height}`];
    throw new Problem(
      t(`${position} is outside the screenshot, which is ${shown}.`, `位置 ${position} 超出了截图范围（${shown}）。`),
    );
  }
  const x = Math.floor(((step.x + 0.5) * screen.width) / width);
  return { ...step, x, y: Math.floor(((step.y + 0.5) * screen.height) / height) };
}

function failureText([program]: Command, ended: ExchangeResult, { env }: Desktop): Text {
  if (ended.how === 'timed-out') return t(`${program} did not finish in time.`, `${program} 运行超时。`);
  const output = ended.output.toString().trim().slice(-300);
  if (!/(open|connect to|create).{0,20}(display|X server)/i.test(output)) {
    return t(`${program} failed. ${output}`.trim(), `${program} 运行失败。${output}`);
  }
  const name = env.DISPLAY ?? env.WAYLAND_DISPLAY;
  return t(
    `The display ${name} cannot be opened. Check that it is running, and "desktop.display" in the config.`,
    `无法连接显示器 ${name}。请确认桌面正在运行，并检查配置中的 desktop.display。`,
  );
}

class CommandRunner {
  constructor(
    private readonly desktop: Desktop,
    private readonly folder: string,
    private readonly signal: AbortSignal,
  ) {}

  async run(command: Command): Promise<void> {
    const { desktop, folder, signal } = this;
    const timeoutMs = TIMEOUT_MS.base + (command.at(-1)?.length ?? 0) * TIMEOUT_MS.perCharacter;
    const ended = await exchange(command, { cwd: folder, env: desktop.env, signal, timeoutMs, keepBytes: 2000 });
    if (ended.how === 'exited' && ended.status === 0) return;
    throw new Problem(failureText(command, ended, desktop));
  }

  /** The file name is relative, because some programs treat characters such as % in a path as patterns. */
  async capture(name: string): Promise<{ path: string; size: Size }> {
    await this.run(firstInstalled(this.desktop.backend.capture(name), this.desktop));
    const path = join(this.folder, name);
    const { width, height } = await sharp(path).metadata();
    return { path, size: { width, height } };
  }

  /** Measured on every call, so that it is right after a restart or a change of monitor. */
  async screenSize(): Promise<Size> {
    const { path, size } = await this.capture('size.png');
    rmSync(path);
    return size;
  }
}

export async function perform(
  steps: Step[],
  desktop: Desktop,
  sessionFolder: string,
  signal: AbortSignal,
): Promise<ToolResult> {
  sharp.cache(false);
  mkdirSync(join(sessionFolder, 'tmp'), { recursive: true });
  const folder = mkdtempSync(join(sessionFolder, 'tmp', 'desktop-'));
  const runner = new CommandRunner(desktop, folder, signal);
  const lines: string[] = [];
  const images: Image[] = [];
  try {
    const screen = steps.some((step) => 'x' in step) ? await runner.screenSize() : { width: 1, height: 1 };
    // Every position is checked before anything is done.
    for (const [index, step] of steps.map((each) => toScreenPosition(each, screen)).entries()) {
      if (index > 0) await pause(SETTLE_MS, signal);
      if (step.action !== 'screenshot') {
        for (const command of desktop.backend.input(step, screen)) await runner.run(command);
        lines.push(`${index + 1}. ${step.action}: done.`);
        continue;
      }
      const { path, size } = await runner.capture(`screen-${index + 1}.png`);
      const { width, height } = screenshotSize(size);
      const shrunk = await sharp(path).resize(width, height, { fit: 'fill' }).jpeg({ quality: 85 }).toBuffer();
      images.push({ mediaType: 'image/jpeg', base64: shrunk.toString('base64') });
      lines.push(`${index + 1}. screenshot: ${width}×${height}. To show the person, use send_file on ${path}`);
    }
    return { text: lines.join('\n'), images };
  } catch (error) {
    const done = `${lines.length}/${steps.length}`;
    const why = joined([t(`Stopped with ${done} steps done. `, `完成 ${done} 步后中止。`), textOf(error)], '');
    return { text: [...lines, why.en].join('\n'), images, failed: true, onCard: plainText(why) };
  } finally {
    if (images.length === 0) rmSync(folder, { recursive: true, force: true });
  }
}
