// The parts of the Agent Client Protocol, version 1, that Nodgate uses. Agents differ, so what is not needed is not checked.
import { z } from 'zod';

/** The entries of a list that fit the schema. */
function listOf<Entry>(entry: z.ZodType<Entry>): z.ZodType<Entry[], unknown> {
  return z
    .array(z.unknown())
    .default([])
    .catch([])
    .transform((all) => all.flatMap((each) => entry.safeParse(each).data ?? []));
}

/** A part that may be missing, in which case each of its fields is. */
function part<Part>(schema: z.ZodType<Part>): z.ZodType<Part, unknown> {
  return z
    .unknown()
    .optional()
    .transform((given): unknown => given ?? {})
    .pipe(schema);
}

const text = z.string().optional().catch(undefined);
const fields = z.record(z.string(), z.unknown()).catch({});

export type PromptBlock = { type: 'text'; text: string } | { type: 'image'; data: string; mimeType: string };

export const initialized = z.object({
  protocolVersion: z.number(),
  agentCapabilities: part(
    z.object({
      loadSession: z.boolean().catch(false),
      promptCapabilities: fields,
      mcpCapabilities: fields,
      sessionCapabilities: fields,
    }),
  ),
  _meta: fields,
});

const choice = z.object({ value: z.string(), name: z.string() });
export type Choice = z.infer<typeof choice>;

const choices = listOf(
  z.union([
    choice.transform((one) => [one]),
    z.object({ options: listOf(choice) }).transform(({ options }) => options),
  ]),
);
const option = z.object({
  id: z.string(),
  category: text,
  currentValue: z.string(),
  options: choices.transform((groups) => groups.flat()),
});
export type Option = z.infer<typeof option>;

const models = z
  .object({ currentModelId: z.string(), availableModels: listOf(z.object({ modelId: z.string(), name: z.string() })) })
  .transform(
    ({ currentModelId, availableModels }): Option => ({
      ...{ id: 'model', category: 'model', currentValue: currentModelId },
      options: availableModels.map(({ modelId, name }) => ({ value: modelId, name })),
    }),
  );

export const opened = z
  .object({
    sessionId: text,
    modes: z
      .object({ currentModeId: z.string(), availableModes: listOf(z.object({ id: z.string() })) })
      .optional()
      .catch(undefined),
    models: models.optional().catch(undefined),
    configOptions: listOf(option),
  })
  .catch({ configOptions: [] });

const content = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('image'), data: z.string(), mimeType: z.string() }),
  z.object({ type: z.literal('resource_link'), uri: z.string() }),
]);
export type Content = z.infer<typeof content>;

const toolContent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('diff'), path: z.string(), oldText: text, newText: text }),
  z.object({ type: z.literal('content'), content }),
]);

const toolCall = z.object({
  toolCallId: z.string(),
  kind: text,
  name: text,
  title: text,
  status: text,
  rawInput: fields,
  content: listOf(toolContent),
  locations: listOf(z.object({ path: z.string() })),
  _meta: fields,
});
export type ToolCallUpdate = z.infer<typeof toolCall>;

const update = z.discriminatedUnion('sessionUpdate', [
  z.object({ sessionUpdate: z.literal(['agent_message_chunk', 'user_message_chunk']), content, messageId: text }),
  toolCall.extend({ sessionUpdate: z.literal(['tool_call', 'tool_call_update']) }),
  z.object({
    sessionUpdate: z.literal('plan'),
    entries: listOf(z.object({ content: z.string(), status: z.string() })),
  }),
  z.object({
    sessionUpdate: z.literal('usage_update'),
    cost: z.object({ amount: z.number().min(0), currency: z.literal('USD') }),
  }),
  z.object({ sessionUpdate: z.literal('current_mode_update'), currentModeId: z.string() }),
  z.object({ sessionUpdate: z.literal('config_option_update'), configOptions: listOf(option) }),
  z.object({
    sessionUpdate: z.literal('available_commands_update'),
    availableCommands: listOf(z.object({ name: z.string() })),
  }),
]);
export type Update = z.infer<typeof update>;

export const notification = z.object({ sessionId: z.string(), update });

export const permissionRequest = z.object({
  toolCall: part(toolCall.extend({ toolCallId: z.string().catch('') })),
  options: listOf(z.object({ optionId: z.string(), kind: z.string() })),
});
export type PermissionOption = z.infer<typeof permissionRequest>['options'][number];

const count = z.number().min(0).catch(0);
export const prompted = z
  .object({
    stopReason: z.string().catch('end_turn'),
    usage: z
      .object({ inputTokens: count, outputTokens: count, cachedReadTokens: count, cachedWriteTokens: count })
      .optional()
      .catch(undefined),
  })
  .catch({ stopReason: 'end_turn' });
export type Prompted = z.infer<typeof prompted>;

export const steered = z.object({ outcome: z.literal('injected') });

export const listed = z.object({
  sessions: listOf(
    z.object({ sessionId: z.string().regex(/^\w[\w.:-]*$/), cwd: z.string(), title: text, updatedAt: text }),
  ),
});
export type ListedSession = z.infer<typeof listed>['sessions'][number];

const labelled = listOf(z.object({ const: z.string(), title: text }));
const values = { oneOf: labelled, anyOf: labelled, enum: listOf(z.string()) };
const formField = z.object({
  type: text,
  title: text,
  description: text,
  ...values,
  items: part(z.object(values)),
});
export type FormField = z.infer<typeof formField>;

export const formRequest = z.object({
  message: z.string(),
  requestedSchema: z.object({ properties: z.record(z.string(), formField) }),
});
export type FormRequest = z.infer<typeof formRequest>;

export const SIGN_IN_NEEDED = -32_000;
