// Scoring memories by the terms of a question: see keywords.py, context.py and evidence.py in
// search/relevance. Scores are maps from a memory's number.
"use strict";

class MemoryKeywords {
  // With a best score below this, the memories share no more than a stray word.
  static NEAR = 0.1;
  static SPECIFICITY_POWER = 0.4;
  static LENDERS = 10;
  static REACH = 2;
  static LEAST_OVERLAP = 0.25;

  constructor(memories, index, { weights, language }) {
    Object.assign(this, { memories, index, weights, stop: new Set(language.stop) });
  }

  static credit(scores, number, gain) {
    scores.set(number, (scores.get(number) ?? 0) + gain);
  }

  static best(scores, otherwise = 0) {
    let best = scores.size ? 0 : otherwise;
    for (const score of scores.values()) best = Math.max(best, score);
    return best;
  }

  /** The numbers with the highest score first. */
  static ordered(scores) {
    return [...scores].sort((a, b) => b[1] - a[1]).map(([number]) => number);
  }

  /** Return the scores of the hits, and whether the best is a strong match. */
  match(terms, times, isInScope) {
    const { credit, best, NEAR, SPECIFICITY_POWER } = MemoryKeywords;
    const rarest = this.index.rarity(1);
    const plans = terms.map((term) => ({ ...term, found: this.phrases(term) }));
    const required = plans.filter((plan) => !plan.isBonus);
    // A word that no memory has counts as the rarest: it is likely to be the question's subject.
    const worth = ({ found, weight }) => Math.max(0, ...found.map((each) => each.worth)) || weight * rarest;
    const whole = required.reduce((sum, plan) => sum + worth(plan), 0);
    const scores = new Map();
    const add = (gains) => gains.forEach((gain, number) => credit(scores, number, gain));
    const shares = required.map((plan) => this.share(plan.found, whole, isInScope));
    shares.forEach(add);
    for (const plan of plans.filter((plan) => plan.isBonus)) {
      add(this.share(plan.found, whole, (number) => scores.has(number)));
    }
    for (const worths of times) {
      const gain = (this.weights.period * this.index.rarity(worths.size)) / whole;
      for (const [number, worth] of worths) if (scores.has(number)) credit(scores, number, gain * worth);
    }
    add(this.lent(scores, shares));

    const top = best(scores);
    const hits = new Map([...scores].filter(([, score]) => top >= NEAR && score >= this.weights.floor * top));
    const specificity = whole / rarest;
    const hasEveryTerm = (number) => shares.every((share) => share.has(number));
    const lead = top - (scores.get(MemoryKeywords.ordered(scores)[9]) ?? 0);
    const strength = top * specificity ** SPECIFICITY_POWER + this.weights.lead * lead;
    const isStrong = strength >= this.weights.strong || [...hits.keys()].some(hasEveryTerm);
    return { scores: hits, isStrong };
  }

  phrases({ phrases, weight }) {
    const all = [...phrases].map(([text, worth]) => ({ worth, matches: this.index.matches(text) }));
    // A rare spelling of a common word is no better a sign than the word is.
    const common = Math.max(0, ...all.filter(({ worth }) => worth === 1).map(({ matches }) => matches.size));
    return all
      .filter(({ matches }) => matches.size)
      .map(({ worth, matches }) => ({
        matches,
        worth: weight * worth * this.index.rarity(Math.max(matches.size, common)),
      }));
  }

  /** What each memory gets for the best of a term's phrases that it has. */
  share(phrases, whole, isAmong) {
    const share = new Map();
    for (const { matches, worth } of phrases) {
      for (const [number, bm25] of matches) {
        const score = (bm25 * worth) / whole;
        if (isAmong(number) && score > (share.get(number) ?? 0)) share.set(number, score);
      }
    }
    return share;
  }

  /** Memories written in one sitting share a subject, which only the first tends to name. */
  lent(scores, shares) {
    const lenders = new Map();
    for (const lender of MemoryKeywords.ordered(scores).slice(0, MemoryKeywords.LENDERS)) {
      for (const { number } of this.writtenBeside(this.memories[lender])) {
        if (scores.has(number)) lenders.set(number, [...(lenders.get(number) ?? []), lender]);
      }
    }
    const borrowed = new Map();
    for (const [number, neighbours] of lenders) {
      for (const share of shares.filter((share) => !share.has(number))) {
        const most = Math.max(...neighbours.map((neighbour) => share.get(neighbour) ?? 0));
        MemoryKeywords.credit(borrowed, number, this.weights.lent * most);
      }
    }
    return borrowed;
  }

  writtenBeside(memory) {
    const { REACH, LEAST_OVERLAP } = MemoryKeywords;
    this.inFileOrder ??= this.memories.toSorted((a, b) => a.file - b.file || a.line - b.line);
    const at = this.inFileOrder.indexOf(memory);
    const words = this.wordsOf(memory);
    return this.inFileOrder.slice(Math.max(at - REACH, 0), at + REACH + 1).filter((other) => {
      if (other === memory || other.file !== memory.file || other.date !== memory.date) return false;
      const theirs = this.wordsOf(other);
      const shared = [...theirs].filter((word) => words.has(word)).length;
      return shared / (Math.min(words.size, theirs.size) || 1) >= LEAST_OVERLAP;
    });
  }

  wordsOf({ title, text }) {
    const words = memoryWords.folded(`${title} ${text.slice(0, 500)}`);
    return new Set(words.filter((word) => !this.stop.has(word)));
  }
}
