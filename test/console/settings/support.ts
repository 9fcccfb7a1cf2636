// The settings pages through the API, as the browser uses them.
import { join } from 'node:path';
import { expect } from 'vitest';
import { ConfigDocument } from '../../../src/config/document.ts';
import { Desk } from '../../support/console.ts';

export const panelsOf = ({ groups }) => groups.flatMap(({ panels, offers }) => [...panels, ...offers]);

export async function settingsOf(world) {
  const desk = await Desk.at(world);
  const file = join(world.home, 'config.json');
  const view = (page) => desk.get(`settings/${page}`);

  /** A panel as it is now. Its `act` sends what was typed over these values, however old they are by then. */
  async function open(page, id) {
    const panel = panelsOf(await view(page)).find((each) => each.id === id || each.title === id);
    expect(panel, `the panel ${id}`).toBeDefined();
    const field = (key) => panel.fields.find((each) => each.key === key);
    const actions = [...panel.actions, ...panel.rows.flatMap((row) => row.actions)];
    async function act(label, typed = {}) {
      const action = actions.find((each) => each.label === label || each.id === label).id;
      const edits = Object.entries(typed).map(([key, value]) => [key, { value, stamp: field(key)?.stamp }]);
      const sent = typeof typed === 'string' ? { input: typed } : { edits: Object.fromEntries(edits) };
      const response = await desk.fetch(`settings/${page}`, {
        method: 'POST',
        body: { panel: panel.id, action, ...sent },
      });
      const result = await response.json();
      return response.ok ? result : { level: 'refused', text: result.error };
    }
    return { ...panel, field, act };
  }

  return {
    ...{ desk, view, open, file },
    act: async (page, id, label, typed) => (await open(page, id)).act(label, typed),
    text: () => world.read(file),
    saved: () => new ConfigDocument(world.read(file)).value(),
    async allPages() {
      const { pages } = await desk.get('settings');
      return Promise.all(pages.map(({ name }) => view(name)));
    },
  };
}
