// The only code that imports a plugin. It never runs on the gateway's main thread.
// As a worker it describes the tools and their effects. As a process it runs one call.
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { isMainThread, type MessagePort, parentPort, workerData } from 'node:worker_threads';

export interface Request {
  tool: string;
  input: unknown;
  context: Record<string, unknown>;
}

export interface RunRequest extends Request {
  file: string;
  /** Printed before the answer, to tell it from whatever the plugin prints. */
  mark: string;
}

export interface WorkerSetup {
  file: string;
  port: MessagePort;
  /** Set to 1 once an answer is on the port. */
  answered: Int32Array;
}

type Method = (input: unknown, context: unknown) => unknown;
type ExportedTool = { name: string; effects?: Method; run: Method };

/** Keeps an answer within what the gateway reads of the output. */
const MAX_ANSWER_CHARS = 1_000_000;

async function loadTools(file: string): Promise<ExportedTool[]> {
  const { tools } = await import(pathToFileURL(file).href);
  if (!Array.isArray(tools)) throw new Error('It must export a list named "tools".');
  for (const tool of tools) {
    if (typeof tool?.run !== 'function') throw new Error(`Its tool ${tool?.name} needs a function "run".`);
  }
  return tools;
}

/** JSON of `{ value }` or `{ error }`. */
async function answerOf(work: () => unknown): Promise<string> {
  try {
    const answer = JSON.stringify({ value: (await work()) ?? null });
    if (answer.length > MAX_ANSWER_CHARS) throw new Error('Its answer is longer than a million characters.');
    return answer;
  } catch (error) {
    return JSON.stringify({ error: error instanceof Error ? error.message : String(error) });
  }
}

function findTool(tools: ExportedTool[], name: string): ExportedTool {
  const tool = tools.find((each) => each.name === name);
  if (!tool) throw new Error(`It no longer has a tool named ${name}.`);
  return tool;
}

async function describe({ file, port, answered }: WorkerSetup): Promise<void> {
  const loading = loadTools(file);
  port.on('message', async ({ tool, input, context }: Request) => {
    port.postMessage(await answerOf(async () => findTool(await loading, tool).effects?.(input, context) ?? []));
    Atomics.store(answered, 0, 1);
    Atomics.notify(answered, 0);
  });
  parentPort?.postMessage(await answerOf(() => loading));
}

async function run({ file, mark, tool, input, context }: RunRequest): Promise<void> {
  const answer = await answerOf(async () => findTool(await loadTools(file), tool).run(input, context));
  // A timer or a connection that the plugin left open must not keep the call waiting.
  process.stdout.write(`\n${mark}${answer}\n`, () => process.exit(0));
}

if (isMainThread) await run(JSON.parse(await text(process.stdin)));
else await describe(workerData);
