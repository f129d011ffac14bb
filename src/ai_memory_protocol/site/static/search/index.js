// Looking phrases up in the exported index. A phrase that ends in * is the start of a token.
"use strict";

class MemoryIndex {
  // SQLite's own parameters for bm25.
  static K1 = 1.2;
  static B = 0.75;

  /** `tokens` has a text for each memory, with a space between two tokens and a bar between columns. */
  constructor({ columns, tokens, words, constants }) {
    this.weights = columns.map((column) => constants.fulltext.WEIGHTS[column]);
    this.width = columns.length;
    this.count = tokens.length;
    this.words = words.split(" ");
    this.lengths = new Uint32Array(this.count);
    // All tokens are numbered in one run. These are the positions of each.
    this.postings = new Map();
    // The column, counted through all memories, of each position.
    this.columnAt = [];
    tokens.flatMap((text) => text.split("|")).forEach((text, column) => this.addColumn(text, column));
    this.averageLength = this.lengths.reduce((sum, length) => sum + length, 0) / this.count;
    this.cache = new Map();
  }

  addColumn(text, column) {
    const tokens = text ? text.split(" ") : [];
    this.lengths[Math.floor(column / this.width)] += tokens.length;
    for (const token of tokens) {
      if (!this.postings.has(token)) this.postings.set(token, []);
      this.postings.get(token).push(this.columnAt.length);
      this.columnAt.push(column);
    }
    // A gap, so that no phrase spans two columns.
    this.columnAt.push(column);
  }

  /** Bm25's inverse document frequency, in the form that is always positive. */
  rarity(frequency) {
    return Math.log(1 + (this.count - frequency + 0.5) / (frequency + 0.5));
  }

  positions(token) {
    return this.postings.get(token) ?? [];
  }

  starts(phrase) {
    const [first, ...rest] = memoryWords.tokens(phrase);
    if (first === undefined) return [];
    if (phrase.endsWith("*")) {
      const tokens = [...this.postings.keys()].filter((token) => token.startsWith(first));
      return tokens.flatMap((token) => this.positions(token));
    }
    return rest.reduce((starts, token, at) => {
      const following = new Set(starts.length ? this.positions(token) : []);
      return starts.filter((start) => following.has(start + at + 1));
    }, this.positions(first));
  }

  /** For each memory that has a phrase, bm25's score before the phrase's rarity is counted. */
  matches(phrase) {
    if (!this.cache.has(phrase)) {
      const { K1, B } = MemoryIndex;
      const found = new Map();
      for (const start of this.starts(phrase)) {
        const column = this.columnAt[start];
        const number = Math.floor(column / this.width);
        const weight = this.weights[column % this.width];
        found.set(number, (found.get(number) ?? 0) + weight);
      }
      for (const [number, times] of found) {
        const length = 1 - B + (B * this.lengths[number]) / this.averageLength;
        found.set(number, (times * (K1 + 1)) / (times + K1 * length));
      }
      this.cache.set(phrase, found);
    }
    return this.cache.get(phrase);
  }

  /** Those of the words that stand, spelled just so, in some memory. */
  knownWords(words) {
    this.known ??= new Set(this.words);
    return words.filter((word) => this.known.has(word));
  }

  /** The shortest words that begin with a prefix and go on. */
  wordsFrom(prefix, most) {
    const longer = this.words.filter((word) => word.startsWith(prefix) && word !== prefix);
    return longer.sort((a, b) => a.length - b.length).slice(0, most);
  }
}
