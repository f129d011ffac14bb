// Scores by a memory's number.
"use strict";

class MemoryScores extends Map {
  add(number, gain) {
    this.set(number, (this.get(number) ?? 0) + gain);
  }

  /** Keep the higher of a memory's present score and this one. */
  raise(number, score) {
    if (score > (this.get(number) ?? 0)) this.set(number, score);
  }

  best(ifEmpty = 0) {
    let best = this.size ? 0 : ifEmpty;
    for (const score of this.values()) best = Math.max(best, score);
    return best;
  }

  /** The numbers, with the highest score first. */
  ordered() {
    return [...this].sort((a, b) => b[1] - a[1]).map(([number]) => number);
  }

  /** The scores that pass a test, which is given the number and the score. */
  where(test) {
    return new MemoryScores([...this].filter(([number, score]) => test(number, score)));
  }
}
