// Turns a request and its answer into token counts. No two bills are alike unless the script asks for it.

const CACHE_BLOCK = 128;
const CACHE_MINIMUM = 1024;
const IMAGE_TOKENS = 765;
const IMAGE_DATA = /(?<="image_url":")data:[^"]+/g;
const toBlocks = (tokens) => tokens - (tokens % CACHE_BLOCK);
const sizeOf = (text) => Math.ceil(Buffer.byteLength(text) / 4);
const sizeWithImages = (text) =>
  sizeOf(text.replace(IMAGE_DATA, "")) + IMAGE_TOKENS * (text.match(IMAGE_DATA)?.length ?? 0);
const sum = (parts) => parts.reduce((total, part) => total + part.tokens, 0);
const withoutBookkeeping = (key, value) => (key === "id" || key.startsWith("internal_") ? undefined : value);

export class Billing {
  #prompts = [];
  #bills = [];
  #encryptedTokens = new Map();

  constructor(random, { cacheWrites }) {
    this.random = random;
    this.cacheWrites = cacheWrites;
  }

  bill(request, items, { cacheMiss, sameUsage, reachTotal }) {
    const parts = this.#parts(request.body);
    const cachedInput = cacheMiss ? 0 : this.#cachedPrefix(request.model, parts);
    this.#prompts.push({ model: request.model, parts });
    if (sameUsage) return { ...this.#bills.at(-1) };

    let input = sum(parts) + this.random.int(3, 60);
    const visible = items.filter((item) => item.type !== "reasoning");
    const reasoning = items.find((item) => item.type === "reasoning");
    const reasoningOutput = reasoning ? Math.max(0, (reachTotal ?? 0) - input) + this.random.int(40, 700) : 0;
    if (reasoning) this.#encryptedTokens.set(reasoning.encrypted_content, reasoningOutput);
    let output = reasoningOutput + sizeOf(JSON.stringify(visible, withoutBookkeeping)) + this.random.int(1, 30);
    for (const item of visible.filter(({ type }) => type === "compaction")) {
      this.#encryptedTokens.set(item.encrypted_content, this.random.int(500, 1200));
      output += this.#encryptedTokens.get(item.encrypted_content);
    }
    while (this.#bills.some((bill) => bill.input === input || bill.total === input + output)) input += 1;

    const cacheWriteInput = this.cacheWrites ? toBlocks(input - cachedInput) : 0;
    this.#bills.push({ input, cachedInput, cacheWriteInput, output, reasoningOutput, total: input + output });
    return this.#bills.at(-1);
  }

  // Encrypted reasoning and summaries cost what they cost to write, however short their ciphertext is.
  #parts({ instructions = "", tools = [], input }) {
    return [instructions, tools, ...input].map((part) => {
      const text = JSON.stringify(part, withoutBookkeeping);
      return { text, tokens: sizeWithImages(text) + (this.#encryptedTokens.get(part?.encrypted_content) ?? 0) };
    });
  }

  #cachedPrefix(model, parts) {
    const shared = this.#prompts
      .filter((prompt) => prompt.model === model)
      .map((prompt) => {
        const end = parts.findIndex((part, i) => part.text !== prompt.parts[i]?.text);
        return sum(end < 0 ? parts : parts.slice(0, end));
      });
    const longest = Math.max(0, ...shared);
    return longest < CACHE_MINIMUM ? 0 : toBlocks(longest);
  }
}

export function wireUsage(usage) {
  return {
    input_tokens: usage.input,
    input_tokens_details: { cached_tokens: usage.cachedInput, cache_write_tokens: usage.cacheWriteInput },
    output_tokens: usage.output,
    output_tokens_details: { reasoning_tokens: usage.reasoningOutput },
    total_tokens: usage.total,
  };
}
