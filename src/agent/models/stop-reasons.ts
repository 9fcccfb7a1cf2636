// Why a model stopped. Relays pass one API's words through another, so one table serves all.

export type Stop = 'end' | 'cut' | 'refusal';

const REASONS: [Stop, RegExp][] = [
  ['end', /^(stop|stop_sequence|end|end_turn|eos|eos_token|completed?|tool_calls?|tool_use|function_call)$/],
  ['cut', /^(length|model_length|max_tokens|max_output_tokens|model_context_window_exceeded)$/],
  ['refusal', /^(refusal|content_filter|sensitive|safety|prohibited_content|blocklist|recitation)\b/],
];

/** Nothing for any other reason, such as `network_error`. */
export function stopOf(reason: string): Stop | undefined {
  return REASONS.find(([, words]) => words.test(reason.toLowerCase()))?.[0];
}
