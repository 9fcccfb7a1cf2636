// Thinking is signed as the real service signs it: for its text, the block before it and all that led up to it.
import { createHash, createHmac, randomBytes } from 'node:crypto';

export const isThinking = (block) => block?.type === 'thinking' || block?.type === 'redacted_thinking';
export const blocksOf = (content) =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);

const digest = (text) => createHash('sha256').update(text).digest('base64url').slice(0, 16);
const sealOf = (block) => (block.type === 'thinking' ? block.signature : block.data);
const unmarked = ({ cache_control: _, ...rest }) => rest;

/** Hashes the conversation block by block, so cache marks, thinking and message boundaries make no difference. */
function walk(request, onThinking) {
  const prefix = createHash('sha256');
  prefix.update(JSON.stringify([(request.tools ?? []).map(unmarked), blocksOf(request.system).map(unmarked)]));
  const current = () => prefix.copy().digest('base64url');
  let previous = null;
  request.messages.forEach(({ role, content }, at) => {
    const before = current();
    blocksOf(content).forEach((block, index) => {
      if (!isThinking(block)) {
        prefix.update(JSON.stringify([role, unmarked(block)]));
        return;
      }
      onThinking?.(block, { prefix: before, previous }, `messages.${at}.content.${index}`);
      previous = digest(sealOf(block) ?? '');
    });
  });
  return { prefix: current(), previous };
}

export class Signer {
  #secret = randomBytes(16);

  #mac(claims) {
    return createHmac('sha256', this.#secret).update(claims).digest('base64url').slice(0, 16);
  }

  /** Signs the thinking among the blocks of a reply to `request`. */
  sign(request, blocks) {
    let { prefix, previous } = walk(request);
    return blocks.map((block) => {
      if (!isThinking(block)) return block;
      const facts = { model: request.model, text: digest(block.thinking ?? ''), prefix, previous };
      const claims = Buffer.from(JSON.stringify(facts)).toString('base64url');
      const seal = `${claims}.${this.#mac(claims)}`;
      previous = digest(seal);
      return block.type === 'thinking' ? { signature: seal, ...block } : { data: seal, ...block };
    });
  }

  /** Calls `refuse` for a block that is forged, altered or out of place. The oldest ones may be missing. */
  verify(request, refuse) {
    walk(request, (block, place, path) => {
      if (!sealOf(block)) refuse(`${path}.thinking.signature: Field required`);
      const invalid = `${path}: Invalid \`signature\` in \`thinking\` block.`;
      const [claims, mac] = sealOf(block).split('.');
      if (mac !== this.#mac(claims)) refuse(invalid);
      const signed = JSON.parse(Buffer.from(claims, 'base64url').toString());
      if (signed.text !== digest(block.thinking ?? '')) refuse(invalid);
      if (signed.prefix !== place.prefix || (place.previous && signed.previous !== place.previous)) {
        refuse(`${invalid} The block is bound to a different conversation.`);
      }
    });
  }
}
