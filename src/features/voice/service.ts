// Sends one recording to a service that implements OpenAI's transcription API.
import { z } from 'zod';
import { endpointOf } from '../../agent/models/catalogue/endpoint.ts';
import type { SpeechConfig } from '../../config/schema/speech.ts';
import type { Config } from '../../config/schema.ts';
import { clipped, duration } from '../../i18n/format.ts';
import { Problem } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import { retry } from '../../system/backoff.ts';
import { fetchVia, networkReason, proxyFor } from '../../system/http.ts';

const RETRY_DELAYS_MS = [500, 2000];
/** OpenAI's model, and then the name that self-hosted services answer to. */
const DEFAULT_MODELS = ['gpt-transcribe', 'whisper-1'] as const;
const PATH = '/audio/transcriptions';
const TRY_AGAIN = t('Send it again, or type it.', '请重发，或改用文字。');

const transcript = z.object({ text: z.string() });
const message = z.object({ message: z.string() }).transform((body) => body.message);
const errorBody = z.union([z.object({ error: message.or(z.string()) }).transform((body) => body.error), message]);

export interface Service extends SpeechConfig {
  url: string;
  mask(text: string): string;
}

type Attempt = { text: string } | { problem: Text; isTemporary: boolean; isAboutModel?: boolean };

/** A failure that a retry may fix. */
class TemporaryProblem extends Problem {}

export function serviceOf(speech: SpeechConfig, providers: Config['providers'], mask: Service['mask']): Service {
  const provider = speech.provider === undefined ? undefined : providers[speech.provider];
  const endpoint = provider && endpointOf(speech.provider ?? '', provider);
  // The configured address may be a bare host, or the full URL of the request.
  const root = new URL(endpoint?.baseUrl ?? speech.baseUrl ?? '');
  root.pathname = (root.pathname === '/' ? '/v1' : root.pathname.replace(PATH, '')) + PATH;
  return {
    ...speech,
    url: root.href,
    apiKey: speech.apiKey ?? endpoint?.apiKey,
    proxy: speech.proxy ?? endpoint?.proxy,
    mask,
  };
}

function adviceFor(status: number): Text {
  if (status === 401 || status === 403)
    return t('Check the API key for "speech".', '请检查 "speech" 所用的 API 密钥。');
  if (status === 429 || status >= 500) return TRY_AGAIN;
  return t('Check the address and model under "speech" in the config.', '请检查配置中 "speech" 的地址和模型。');
}

async function attempt(service: Service, file: File, signal: AbortSignal): Promise<Attempt> {
  const [usual, other] = DEFAULT_MODELS;
  const first = await attemptWith(service.model ?? usual, service, file, signal);
  return !service.model && 'problem' in first && first.isAboutModel ? attemptWith(other, service, file, signal) : first;
}

async function attemptWith(model: string, service: Service, file: File, signal: AbortSignal): Promise<Attempt> {
  const { url, apiKey, language } = service;
  const send = await fetchVia(proxyFor(url, service.proxy));
  const body = new FormData();
  body.set('model', model);
  if (language) body.set(/gpt-transcribe/.test(model) ? 'languages[]' : 'language', language);
  body.set('file', file);
  try {
    const headers: Record<string, string> = apiKey ? { authorization: `Bearer ${apiKey}` } : {};
    const response = await send(url, { method: 'POST', headers, body, signal, redirect: 'manual' });
    const { status, ok } = response;
    const answer: unknown = await response.json().catch(() => undefined);
    const result = ok ? transcript.safeParse(answer).data : undefined;
    if (result) return result;
    const detail = clipped(service.mask(errorBody.safeParse(answer).data ?? ''), 160);
    const [what, advice] = [detail ? `${status}: ${detail}` : status, adviceFor(status)];
    return {
      problem: t(
        `The speech service gave no transcript (HTTP ${what}). ${advice.en}`,
        `语音识别服务没有返回文字（HTTP ${what}）。${advice.zh}`,
      ),
      isTemporary: status === 429 || status >= 500,
      isAboutModel: status !== 429 && /model|模型/i.test(JSON.stringify(answer ?? '')),
    };
  } catch (error) {
    const reason = service.mask(networkReason(error));
    return {
      problem: t(
        `The speech service cannot be reached (${reason}). Check the network, and "speech" in the config.`,
        `无法连接语音识别服务（${reason}）。请检查网络和配置中的 "speech"。`,
      ),
      isTemporary: true,
    };
  }
}

/** Throws a `Problem` with the cause and the next step. */
export async function transcribe(service: Service, file: File, stop: AbortSignal): Promise<string> {
  const timeoutMs = Math.ceil(service.timeoutSeconds * 1000);
  const timeout = AbortSignal.timeout(timeoutMs);
  const signal = AbortSignal.any([stop, timeout]);
  const transcribeOnce = async (): Promise<string> => {
    const result = await attempt(service, file, signal);
    if ('text' in result) return service.mask(result.text).toWellFormed().trim();
    if (timeout.aborted) {
      const { en, zh } = duration(timeoutMs);
      throw new Problem(
        t(
          `The speech service did not answer in ${en}. ${TRY_AGAIN.en}`,
          `语音识别服务 ${zh}内没有响应。${TRY_AGAIN.zh}`,
        ),
      );
    }
    throw result.isTemporary ? new TemporaryProblem(result.problem) : new Problem(result.problem);
  };
  return retry(
    transcribeOnce,
    (error, retries) => (error instanceof TemporaryProblem ? RETRY_DELAYS_MS[retries] : undefined),
    signal,
  );
}
