// Carries out approved steps. The model sees a shrunk screen, and its positions are in that picture.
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
import { available, type Seat } from './seat.ts';
import type { Step } from './steps.ts';
import type { Command, Size } from './systems.ts';

/** Small enough that no provider shrinks it again, which would shift every position. */
const MOST = { side: 1366, pixels: 1_100_000 };
/** For a window to react before the next step. */
const SETTLE_MS = 300;
const TIMEOUT_MS = { base: 20_000, aCharacter: 300 };

function shownSize({ width, height }: Size): Size {
  const scale = Math.min(1, MOST.side / Math.max(width, height), Math.sqrt(MOST.pixels / (width * height)));
  return { width: Math.round(width * scale), height: Math.round(height * scale) };
}

/** The step with its position moved to the middle of what that pixel covers on the screen. */
function onScreen(step: Step, screen: Size): Step {
  if (!('x' in step)) return step;
  const { width, height } = shownSize(screen);
  if (step.x >= width || step.y >= height) {
    const [position, shown] = [`(${step.x}, ${step.y})`, `${width}×${height}`];
    throw new Problem(
      t(`${position} is outside the screenshot, which is ${shown}.`, `位置 ${position} 超出了截图范围（${shown}）。`),
    );
  }
  const x = Math.floor(((step.x + 0.5) * screen.width) / width);
  return { ...step, x, y: Math.floor(((step.y + 0.5) * screen.height) / height) };
}

function whyFailed([program]: Command, ended: ExchangeResult, { env }: Seat): Text {
  if (ended.how === 'timed-out') return t(`${program} did not finish in time.`, `${program} 运行超时。`);
  const said = ended.output.toString().trim().slice(-300);
  if (!/(open|connect to|create).{0,20}(display|X server)/i.test(said)) {
    return t(`${program} failed. ${said}`.trim(), `${program} 运行失败。${said}`);
  }
  const name = env.DISPLAY ?? env.WAYLAND_DISPLAY;
  return t(
    `The display ${name} cannot be opened. Check that it is running, and "desktop.display" in the config.`,
    `无法连接显示器 ${name}。请确认桌面正在运行，并检查配置中的 desktop.display。`,
  );
}

class Hands {
  constructor(
    private readonly seat: Seat,
    private readonly folder: string,
    private readonly signal: AbortSignal,
  ) {}

  async run(command: Command): Promise<void> {
    const { seat, folder, signal } = this;
    const timeoutMs = TIMEOUT_MS.base + (command.at(-1)?.length ?? 0) * TIMEOUT_MS.aCharacter;
    const ended = await exchange(command, { cwd: folder, env: seat.env, signal, timeoutMs, keepBytes: 2000 });
    if (ended.how === 'exited' && ended.status === 0) return;
    throw new Problem(whyFailed(command, ended, seat));
  }

  /** The name is relative, since some programs read signs such as % in a path as patterns. */
  async capture(name: string): Promise<{ path: string; size: Size }> {
    await this.run(available(this.seat.system.capture(name), this.seat));
    const path = join(this.folder, name);
    const { width, height } = await sharp(path).metadata();
    return { path, size: { width, height } };
  }

  /** Measured afresh, so that nothing need be remembered across a restart or a change of monitor. */
  async screenSize(): Promise<Size> {
    const { path, size } = await this.capture('size.png');
    rmSync(path);
    return size;
  }
}

export async function perform(
  steps: Step[],
  seat: Seat,
  sessionFolder: string,
  signal: AbortSignal,
): Promise<ToolResult> {
  sharp.cache(false);
  mkdirSync(join(sessionFolder, 'tmp'), { recursive: true });
  const folder = mkdtempSync(join(sessionFolder, 'tmp', 'desktop-'));
  const hands = new Hands(seat, folder, signal);
  const lines: string[] = [];
  const images: Image[] = [];
  try {
    const screen = steps.some((step) => 'x' in step) ? await hands.screenSize() : { width: 1, height: 1 };
    // Every position is checked before anything is done.
    for (const [at, step] of steps.map((each) => onScreen(each, screen)).entries()) {
      if (at > 0) await pause(SETTLE_MS, signal);
      if (step.action !== 'screenshot') {
        for (const command of seat.system.input(step, screen)) await hands.run(command);
        lines.push(`${at + 1}. ${step.action}: done.`);
        continue;
      }
      const { path, size } = await hands.capture(`screen-${at + 1}.png`);
      const { width, height } = shownSize(size);
      const shrunk = await sharp(path).resize(width, height, { fit: 'fill' }).jpeg({ quality: 85 }).toBuffer();
      images.push({ mediaType: 'image/jpeg', base64: shrunk.toString('base64') });
      lines.push(`${at + 1}. screenshot: ${width}×${height}. To show the person, use send_file on ${path}`);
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
