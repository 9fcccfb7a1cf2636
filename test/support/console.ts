// The console's API, as its page uses it.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { expect } from 'vitest';
import WebSocket from 'ws';
import { eventually } from './util.ts';

export class Desk {
  url = '';
  token = '';
  language = 'en';

  /** Waits for the console of a gateway that has been started. */
  static async at(machine) {
    const [, url] = await eventually('the console', () => /Console: (http:\S+\/) /.exec(machine.log));
    const token = machine.read(join(machine.home, 'console-token')).trim();
    expect(machine.read(join(machine.home, 'console-address'))).toBe(`${url}\n`);
    return Object.assign(new Desk(), { url, token });
  }

  fetch(path, { method = 'GET', body, signal } = {}) {
    return fetch(`${this.url}api/${path}`, {
      ...{ method, signal },
      headers: { authorization: `Bearer ${this.token}`, 'accept-language': this.language },
      body: body?.constructor === Object ? JSON.stringify(body) : body,
    });
  }

  async get(path, options) {
    const response = await this.fetch(path, options);
    const body = await response.json();
    expect(response.status, body.error).toBe(200);
    return body;
  }

  /** The status and the words of a refusal. */
  async refusal(path, method = 'GET', body) {
    const response = await this.fetch(path, { method, body });
    return `${response.status} ${(await response.json()).error}`;
  }

  /** The socket that says when to ask again. */
  changes(token = this.token, headers = {}) {
    return new WebSocket(`${this.url.replace('http', 'ws')}api/changes`, ['changes', token], { headers });
  }

  say(text, more = {}) {
    return this.get('say', { method: 'POST', body: { id: randomUUID(), text, files: [], ...more } });
  }

  press(command, more = {}) {
    return this.get('press', { method: 'POST', body: { id: randomUUID(), command, ...more } });
  }

  /** Waits until the session's items hold these words, and returns its view. */
  sees(session, words) {
    return eventually(`the console to show ${words}`, async () => {
      const view = await this.get(`sessions/${session}`);
      return JSON.stringify(view.items).includes(words) && view;
    });
  }

  card(words = '') {
    return eventually(`a card with "${words}" in the tray`, async () =>
      (await this.get('overview')).tray.find(({ subject, actions }) => subject.includes(words) && actions.length > 0),
    );
  }

  async latest() {
    return (await this.get('overview')).sessions[0];
  }
}
