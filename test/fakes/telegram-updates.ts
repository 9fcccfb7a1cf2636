import { Refusal } from './telegram-checks.ts';

const CONFLICT = 'Conflict: terminated by other getUpdates request; make sure that only one bot instance is running';

/** The queue behind `getUpdates`: an update is offered again and again until a higher offset confirms it. */
export class UpdateQueue {
  nextId = 500;
  #entries = [];
  #confirmed = new WeakSet();
  #allowed = [];
  #poll;

  get polling() {
    return this.#poll !== undefined;
  }

  push(content) {
    const update = { update_id: this.nextId++, ...content };
    const wanted = this.#allowed.length === 0 || this.#allowed.some((kind) => kind in content);
    if (wanted) this.#add({ update });
    return update;
  }

  /** A repeat is safe from old offsets until it has been handed out. */
  repeat(update) {
    this.#confirmed.delete(update);
    this.#add({ update, owed: true });
  }

  confirmed(update) {
    return this.#confirmed.has(update);
  }

  take({ offset = 0, limit = 100, timeout = 0, allowed_updates = this.#allowed }, response) {
    this.#allowed = allowed_updates;
    this.#poll?.end(new Refusal(409, CONFLICT));
    const done = this.#entries.filter(({ update, owed }) => !owed && update.update_id < offset);
    for (const { update } of done) this.#confirmed.add(update);
    this.#entries = this.#entries.filter((entry) => !done.includes(entry));
    if (this.#entries.length || timeout === 0) return this.#batch(limit);
    return new Promise((resolve, reject) => {
      const end = (refusal) => {
        if (this.#poll?.end !== end) return;
        this.#poll = undefined;
        clearTimeout(timer);
        if (refusal) reject(refusal);
        else resolve(this.#batch(limit));
      };
      const timer = setTimeout(end, Math.min(timeout, 50) * 1000);
      this.#poll = { end };
      response.on('close', () => end(new Refusal(499, 'The client went away')));
    });
  }

  #add(entry) {
    this.#entries.push(entry);
    // What a test says in one go arrives in one batch.
    queueMicrotask(() => this.#poll?.end());
  }

  #batch(limit) {
    const batch = this.#entries.slice(0, limit);
    for (const entry of batch) entry.owed = false;
    return batch.map(({ update }) => update);
  }
}
