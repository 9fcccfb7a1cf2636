// OpenAI's transcription endpoint. Like the real one, it wants a known extension and bytes that agree with it.
import { expect, onTestFinished } from 'vitest';
import { listen, replyJson } from '../support/util.ts';
import { Refusal, refuse, uniqueId } from './model.ts';

const FORMATS = { ogg: /^OggS/, wav: /^RIFF.{4}WAVEfmt /s, mp3: /^(ID3|\xff)/, m4a: /^.{4}ftyp/s, flac: /^fLaC/ };
const FIELDS = ['file', 'model', 'language', 'languages[]', 'prompt', 'response_format', 'temperature'];

function samplesOf(wav) {
  const [rate, bytes] = [wav.readUInt32LE(24), wav.readUInt32LE(40)];
  const isSound =
    wav.readUInt32LE(4) === wav.length - 8 && bytes === wav.length - 44 && wav.readUInt32LE(28) === rate * 2;
  if (!isSound) refuse('The audio file could not be decoded or its format is not supported.');
  return {
    seconds: bytes / rate / 2,
    samples: Array.from({ length: bytes / 2 }, (_, at) => wav.readInt16LE(44 + at * 2)),
  };
}

export class FakeSpeech {
  url = '';
  apiKey = uniqueId('sk-speech');
  models = ['gpt-transcribe', 'whisper-1'];
  requests = [];
  refusals = [];
  /** One for each request: a transcript, `{ status, body }`, or `{ hang: true }`. */
  answers = [];
  /** How many requests that hung were given up by their sender. */
  hungUp = 0;

  static async start() {
    const fake = new FakeSpeech();
    const { url } = await listen((request, body, response) =>
      fake.#serve(request, body, response).catch((error) => {
        if (error.status !== 401) fake.refusals.push(error instanceof Refusal ? error.message : error.stack);
        replyJson(response, error.status ?? 400, { error: { message: error.message, type: error.type } });
      }),
    );
    fake.url = `${url}/v1`;
    onTestFinished(() => expect(fake.refusals, 'requests that the speech service refused').toEqual([]));
    return fake;
  }

  async #serve({ method, url, headers }, body, response) {
    if (method === 'GET' && url === '/v1/models') return replyJson(response, 200, { data: [] });
    if (method !== 'POST' || url !== '/v1/audio/transcriptions') refuse(`Invalid URL (${method} ${url})`, 404);
    if (headers.authorization !== `Bearer ${this.apiKey}`)
      refuse(`Incorrect API key provided: ${headers.authorization?.slice(7)}`, 401);
    const form = await new Response(body, { headers: { 'content-type': headers['content-type'] } }).formData();
    for (const key of form.keys()) if (!FIELDS.includes(key)) refuse(`Unknown parameter: ${key}`);
    const { file, model } = Object.fromEntries(form);
    if (!model) refuse('you must provide a model parameter');
    if (model === 'gpt-transcribe' && !this.models.includes(model))
      return replyJson(response, 404, { detail: `Model '${model}' is not installed.` });
    const [field, wrong] = model === 'gpt-transcribe' ? ['languages[]', 'language'] : ['language', 'languages[]'];
    if (form.has(wrong)) refuse(`${wrong} is not supported with ${model}`);
    const language = form.get(field) ?? undefined;
    if (language !== undefined && !/^[a-z]{2,3}$/.test(language)) refuse(`Invalid language '${language}'`);
    if (file.size > 26_214_400) refuse('Maximum content size limit (26214400) exceeded', 413);
    const [data, format] = [Buffer.from(await file.arrayBuffer()), file.name.split('.').at(-1)];
    if (!FORMATS[format]?.test(data.toString('latin1', 0, 16))) refuse('Invalid file format.');
    this.requests.push({ model, language, format, ...(format === 'wav' && samplesOf(data)) });
    const answer = this.answers.shift() ?? refuse('The test expected no request.');
    if (typeof answer === 'string') replyJson(response, 200, { text: answer });
    else if (answer.hang) response.on('close', () => this.hungUp++);
    else replyJson(response, answer.status, answer.body);
  }
}
