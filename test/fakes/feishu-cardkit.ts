// CardKit: cards that are made first, then sent by id, and streamed into.
import { Refused, readCard } from './feishu-cards.ts';

export class CardKit {
  #cards = new Map();
  #uuids = new Set();

  create({ type, data }) {
    const json = type === 'card_json' && JSON.parse(data);
    if (json?.schema !== '2.0') throw new Refused(300303, 'not a 2.0 card');
    readCard(json);
    const card_id = `card_${this.#cards.size + 1}`;
    this.#cards.set(card_id, { json, sequence: 0, frames: 0 });
    return { data: { card_id } };
  }

  /** What a message that holds this card shows. The message follows the card's later changes. */
  shownBy(id, message) {
    const card = this.#find(id);
    card.message = message ?? card.message;
    const { streaming_mode: streaming, summary } = card.json.config;
    return { ...readCard(card.json), streaming, summary: summary?.content, frames: card.frames };
  }

  write(id, elementId, body) {
    this.#change(id, body, (card) => {
      if (!card.json.config.streaming_mode) throw new Refused(300309, 'streaming mode is off');
      const element = card.json.body.elements.find(({ element_id }) => element_id === elementId);
      if (element?.tag !== 'markdown') throw new Refused(300313, 'no such element');
      if (Buffer.byteLength(body.content) > 30_000) throw new Refused(200860, 'the card is too large');
      element.content = body.content;
      card.frames++;
    });
  }

  configure(id, body) {
    if (typeof body.settings !== 'string') throw new Refused(9499, 'settings is not a string');
    this.#change(id, body, (card) => Object.assign(card.json.config, JSON.parse(body.settings).config));
  }

  #find(id) {
    if (!this.#cards.has(id)) throw new Refused(200740, 'no such card');
    return this.#cards.get(id);
  }

  #change(id, { sequence, uuid }, change) {
    const card = this.#find(id);
    if (!(sequence > card.sequence)) throw new Refused(300317, 'a stale sequence');
    if (this.#uuids.has(uuid)) throw new Refused(200770, 'a reused uuid');
    this.#uuids.add(uuid);
    card.sequence = sequence;
    change(card);
    Object.assign(card.message ?? {}, this.shownBy(id));
  }
}
