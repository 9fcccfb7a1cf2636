// Serves the settings pages, the core's and the features', and runs their actions.
import { z } from 'zod';
import type { Finding } from '../../checks/finding.ts';
import { InvalidSettings } from '../../config/load.ts';
import { plainText } from '../../i18n/markdown.ts';
import { Problem } from '../../i18n/problem.ts';
import { both, type Language, type Text, t } from '../../i18n/text.ts';
import { inLanguage } from '../../outbox/message.ts';
import { NOT_FOUND } from '../assets.ts';
import { HttpProblem, jsonOf } from '../http.ts';
import { GENERAL_CHAT } from '../outbox-messages.ts';
import type { ConsoleParts } from '../parts.ts';
import type { RequestContext } from '../routes.ts';
import type { SettingsIndex, SettingsResult, SettingsView } from '../settings-api.ts';
import type { ActionContext, SettingsPage } from './contract.ts';
import { Editor } from './editor.ts';
import { OUT_OF_DATE, SectionForm } from './form.ts';
import { secretsTyped } from './key-guard.ts';
import { allPages } from './pages/list.ts';
import { actionsOf, groupView, panelsOf } from './view.ts';

const MAX_LENGTH = 50_000;

const settingsRequest = z.object({
  panel: z.string(),
  action: z.string(),
  input: z.string().max(MAX_LENGTH).default(''),
  edits: z.record(z.string(), z.object({ value: z.string().max(MAX_LENGTH), stamp: z.string() })).default({}),
});

function resultOf(outcome: Finding | Text | undefined, language: Language): SettingsResult {
  if (!outcome || !('level' in outcome)) return { level: 'note', text: outcome?.[language] ?? '' };
  return { level: outcome.level, text: plainText(outcome.text)[language] };
}

export class SettingsServer {
  readonly #editor: Editor;

  static async open(parts: ConsoleParts): Promise<SettingsServer> {
    const added = await Promise.all(parts.features.flatMap(({ settings }) => settings?.() ?? []));
    return new SettingsServer(parts, allPages(parts, added));
  }

  private constructor(
    private readonly parts: ConsoleParts,
    private readonly pages: SettingsPage[],
  ) {
    this.#editor = new Editor(parts.store, (config) => pages.flatMap((page) => page.borrowedKeys?.(config) ?? []));
  }

  index({ query: { language } }: RequestContext): SettingsIndex {
    return {
      pages: this.pages.map(({ name, title, summary }) => ({
        name,
        title: title[language],
        summary: summary[language],
      })),
    };
  }

  view({ name, query: { language } }: RequestContext): SettingsView {
    const page = this.#page(name);
    const groups = page.groups();
    return {
      title: page.title[language],
      summary: page.summary[language],
      problem: this.parts.store.problem?.[language],
      isWaiting: groups.flatMap(panelsOf).some(({ isWaiting }) => isWaiting),
      groups: groups.map((group) => groupView(group, this.#editor, language)),
    };
  }

  async act({ name, request, query: { language } }: RequestContext): Promise<SettingsResult> {
    const { input, edits, ...ids } = await jsonOf(request, settingsRequest, { input: t('The text', '输入的内容') });
    const panel = this.#page(name)
      .groups()
      .flatMap(panelsOf)
      .find(({ id }) => id === ids.panel);
    const form = panel?.form && new SectionForm(panel.form, this.#editor, edits);
    const inRows = panel?.rows?.flatMap(({ actions = [] }) => actions) ?? [];
    const action = panel && [...actionsOf(panel, form, language), ...inRows].find(({ id }) => id === ids.action);
    if (!action) throw new HttpProblem(409, OUT_OF_DATE);

    const context: ActionContext = {
      ...{ input: input.trim(), language },
      draft: (placeholders) => form?.draft(placeholders) ?? { config: this.parts.config(), edits: [] },
      save: (made) =>
        this.#editor.save(
          made,
          made.flatMap(({ path, value }) => secretsTyped(value, path)),
        ),
      command: (command, args) => this.#command(command, args, language),
    };
    try {
      if (action.input && !context.input) throw new Problem(t('Fill in the box first.', '请先填写内容。'));
      return { ...resultOf(await action.run(context), language), isSaved: form?.isSaved };
    } catch (error) {
      if (!form || !(error instanceof InvalidSettings)) throw error;
      const { faults, rest } = form.explain(error, language);
      return { level: 'fault', text: plainText(rest)[language], faults };
    }
  }

  #page(name: string): SettingsPage {
    const page = this.pages.find((each) => each.name === name);
    if (!page) throw new HttpProblem(404, NOT_FOUND);
    this.#editor.refresh();
    return page;
  }

  async #command(name: string, args: string, language: Language): Promise<Text> {
    const { db, commands, chatSessions } = this.parts;
    const person = { id: `${GENERAL_CHAT.channel}:local`, name: t('Console', '控制台')[language], owner: true };
    const reply = db.transaction(() =>
      commands
        .find((command) => command.name === name)
        ?.run({ args, chat: GENERAL_CHAT, direct: true, person, session: chatSessions.at(GENERAL_CHAT), files: [] }),
    );
    const message = reply && 'later' in reply ? await reply.later() : reply;
    return both((each) => (message && 'text' in message ? inLanguage(message.text, each) : ''));
  }
}
