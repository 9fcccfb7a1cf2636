// Converts a recording to a format that a transcription service accepts. The content decides the format, not the name.
import { size } from '../../i18n/format.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { filtered } from '../../system/process-filter.ts';
import { findProgram, ownProgram } from '../../system/programs.ts';

/** OpenAI's limit, which others have copied. */
const MAX_BYTES = 25_000_000;
const SAMPLE_RATE = 16_000;
const DECODE_TIMEOUT_MS = 30_000;

/** Services detect the format from the file's extension. */
const ACCEPTED_FORMATS: [start: RegExp, extension: string, type: string][] = [
  [/^OggS/, 'ogg', 'audio/ogg'],
  [/^RIFF.{4}WAVE/s, 'wav', 'audio/wav'],
  [/^(ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb])/, 'mp3', 'audio/mpeg'],
  [/^.{4}ftyp/s, 'm4a', 'audio/mp4'],
  [/^fLaC/, 'flac', 'audio/flac'],
  [/^.E\xdf\xa3/s, 'webm', 'audio/webm'],
];

const TOO_LONG = t(
  `It is too long: the most is ${size(MAX_BYTES)} of audio. Send it in parts.`,
  `语音太长，音频最多 ${size(MAX_BYTES)}。请分段发送。`,
);
const UNREADABLE = t(
  'The recording is damaged, or in an unknown format. Send it again, or type it.',
  '录音已损坏，或格式无法识别。请重发，或改用文字。',
);
const NO_FFMPEG = t(
  "It is in AMR format, which needs ffmpeg. Install ffmpeg on Nodgate's computer, or type it.",
  '这是 AMR 格式，需要 ffmpeg 才能解码。请在运行 Nodgate 的电脑上安装 ffmpeg，或改用文字。',
);

/** One channel of 16-bit samples. */
export function wavOf(samples: Buffer): Buffer {
  const header = Buffer.alloc(44);
  header.write('RIFF');
  header.writeUInt32LE(36 + samples.length, 4);
  header.write('WAVEfmt ', 8);
  header.writeUInt32LE(16, 16);
  header.writeUInt16LE(1, 20);
  header.writeUInt16LE(1, 22);
  header.writeUInt32LE(SAMPLE_RATE, 24);
  header.writeUInt32LE(SAMPLE_RATE * 2, 28);
  header.writeUInt16LE(2, 32);
  header.writeUInt16LE(16, 34);
  header.write('data', 36);
  header.writeUInt32LE(samples.length, 40);
  return Buffer.concat([header, samples]);
}

function decoderFor(start: string, env: NodeJS.ProcessEnv): string[] {
  if (/^.?#!SILK_V3/s.test(start)) return [...ownProgram('silk-filter'), String(SAMPLE_RATE)];
  if (!start.startsWith('#!AMR')) throw new Problem(UNREADABLE);
  const ffmpeg = findProgram(['ffmpeg'], env);
  if (!ffmpeg) throw new Problem(NO_FFMPEG);
  // The input format is given. If ffmpeg had to guess, it would also follow a playlist to other files.
  return [ffmpeg, ...`-v error -f amr -i pipe:0 -ac 1 -ar ${SAMPLE_RATE} -f s16le pipe:1`.split(' ')];
}

/** Throws a `Problem` for a recording that cannot be used. */
export async function uploadOf(data: Buffer, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<File> {
  if (data.length > MAX_BYTES) throw new Problem(TOO_LONG);
  const start = data.toString('latin1', 0, 12);
  const [, extension, type] = ACCEPTED_FORMATS.find(([pattern]) => pattern.test(start)) ?? [];
  if (extension) return new File([new Uint8Array(data)], `voice.${extension}`, { type });
  const limits = { timeoutMs: DECODE_TIMEOUT_MS, maxBytes: MAX_BYTES };
  const decoded = await filtered(decoderFor(start, env), data, { ...limits, env, signal });
  if (decoded.how === 'too-large') throw new Problem(TOO_LONG);
  if (decoded.how !== 'done' || decoded.output.length === 0) throw new Problem(UNREADABLE);
  return new File([new Uint8Array(wavOf(decoded.output))], 'voice.wav', { type: 'audio/wav' });
}
