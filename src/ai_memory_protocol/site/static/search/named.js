// The memories that a question names by an ID: their own, a decision record's or a need's.
// See search/relevance/named.py.
"use strict";

class MemoryNames {
  constructor(memories, { needs, decisionRecords, constants }) {
    this.needs = needs;
    this.decisionRecords = decisionRecords;
    this.constants = constants.named;
    this.recordNumber = memoryWords.pattern(constants.record_numbers.IN_TEXT, "g");
    this.byId = new Map();
    for (const { id, number } of memories) {
      this.byId.set(id.toLowerCase(), [...(this.byId.get(id.toLowerCase()) ?? []), number]);
    }
  }

  /** Whether a word has letters and more, as REQ_1 and R12 have, and so is no ordinary word. */
  static isLikeAnId(word) {
    return /^[\p{L}\p{N}_-]+$/u.test(word) && /\p{L}/u.test(word) && /\P{L}/u.test(word);
  }

  /** Whether a key is a need's ID. Either may have the prefix that external needs are given. */
  static isSameNeed(key, need) {
    const addsPrefix = (longer, shorter) => MemoryNames.isLikeAnId(shorter) && longer.endsWith(`_${shorter}`);
    return key === need || addsPrefix(key, need) || addsPrefix(need, key);
  }

  /** Return the numbers of the memories that a question names. */
  numbers(question) {
    const { MOST_IDS } = this.constants;
    const words = question.toLowerCase().trim().split(/\s+/).map((word) => this.withoutPunctuation(word));
    const likeIds = words.filter(MemoryNames.isLikeAnId).slice(0, MOST_IDS);
    const unknown = likeIds.filter((key) => !this.byId.has(key));
    const records = [...question.matchAll(this.recordNumber)].map(([, digits]) => Number(digits));
    const others = [
      ...this.decisionRecords.filter(([record]) => records.includes(record)),
      ...this.needs.filter(([need]) => unknown.some((key) => MemoryNames.isSameNeed(key, need))),
    ];
    const own = [...words.slice(0, MOST_IDS), ...likeIds].flatMap((key) => this.byId.get(key) ?? []);
    return [...new Set([...own, ...others.map(([, number]) => number)])];
  }

  withoutPunctuation(word) {
    const letters = [...word];
    const isKept = (letter) => !this.constants.PUNCTUATION.includes(letter);
    return letters.slice(letters.findIndex(isKept), letters.findLastIndex(isKept) + 1).join("");
  }
}
