// Scoring memories by the terms of a question: see keywords.py and evidence.py in search/relevance.
"use strict";

class MemoryKeywords {
  constructor(index, constants) {
    this.index = index;
    this.constants = constants;
  }

  /** Return {scores, candidates, isStrong}: the hits, and all that share a term with the question. */
  match({ terms, spans }, isInScope) {
    const { FLOOR, EXPECTED_GAIN, TIME_WEIGHT } = this.constants.keywords;
    const sum = (values) => values.reduce((total, value) => total + value, 0);
    const rarest = this.index.rarity(1);
    const weighed = terms.map((term) => this.weighed(term));
    const required = weighed.filter((term) => !term.isBonus);
    // A word that no memory has counts as the rarest: it is likely to be the question's subject.
    const whole = sum(required.map((term) => term.worth || term.weight * rarest));
    let remaining = (EXPECTED_GAIN * sum(required.map((term) => term.worth))) / whole;
    const scores = new MemoryScores();
    const isScored = (number) => scores.has(number);
    const addShare = (term, isAmong) => {
      const share = MemoryKeywords.share(term.phrases, whole, isAmong);
      share.forEach((gain, number) => scores.add(number, gain));
      return share;
    };
    const shares = [];
    for (const term of required.toSorted((a, b) => b.worth - a.worth)) {
      const canAddHits = remaining >= FLOOR * scores.best();
      shares.push(addShare(term, canAddHits ? isInScope : isScored));
      remaining -= (EXPECTED_GAIN * term.worth) / whole;
    }
    for (const term of weighed.filter((term) => term.isBonus)) addShare(term, isScored);
    for (const span of spans) {
      const worths = this.within(span);
      const gain = (TIME_WEIGHT * this.index.rarity(worths.size)) / whole;
      for (const [number, worth] of worths.where(isScored)) scores.add(number, gain * worth);
    }
    const best = scores.best();
    return {
      scores: scores.where((_, score) => best >= this.constants.evidence.NEAR && score >= FLOOR * best),
      candidates: scores,
      isStrong: this.isStrong(scores, shares, whole / rarest),
    };
  }

  /** The memories that were written in a span or name a day in it, each with its worth. */
  within(span) {
    const worths = new MemoryScores();
    for (const [token, worth] of Object.entries(span.tokens)) {
      for (const number of this.index.matches(token).keys()) worths.raise(number, worth);
    }
    return worths;
  }

  /** A term with the matches and the worth of each phrase, and the worth of the best. */
  weighed(term) {
    const all = [...term.phrases].map(([text, worth]) => ({ worth, matches: this.index.matches(text) }));
    // A rare spelling of a common word is no better a sign than the word is.
    const common = Math.max(0, ...all.filter(({ worth }) => worth === 1).map(({ matches }) => matches.size));
    const phrases = all
      .filter(({ matches }) => matches.size)
      .map(({ worth, matches }) => ({
        matches,
        worth: term.weight * worth * this.index.rarity(Math.max(matches.size, common)),
      }));
    return { ...term, phrases, worth: Math.max(0, ...phrases.map(({ worth }) => worth)) };
  }

  /** What each memory gets for the best of a term's phrases that it has. */
  static share(phrases, whole, isAmong) {
    const share = new MemoryScores();
    for (const { matches, worth } of phrases) {
      for (const [number, bm25] of matches) if (isAmong(number)) share.raise(number, (bm25 * worth) / whole);
    }
    return share;
  }

  /** Whether words alone show that some memory is about the question. */
  isStrong(scores, shares, specificity) {
    const { STRONG, STRONG_AMONG_ONE, PER_LOG_COUNT, LEAD, RIVAL, LEAST_TERMS, SPECIFICITY_POWER } =
      this.constants.evidence;
    const termsOf = (number) => shares.filter((share) => share.has(number)).length;
    const order = scores.ordered();
    if (order.some((number) => termsOf(number) === shares.length)) return true;
    const best = scores.best();
    const lead = best - (scores.get(order[RIVAL - 1]) ?? 0);
    const needed = Math.min(STRONG, STRONG_AMONG_ONE + PER_LOG_COUNT * Math.log(this.index.count));
    return best * specificity ** SPECIFICITY_POWER + LEAD * lead >= needed && termsOf(order[0]) >= LEAST_TERMS;
  }
}
