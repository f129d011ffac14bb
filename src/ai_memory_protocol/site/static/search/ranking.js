// From scores to an order: see search/relevance/ranking.py.
"use strict";

class MemoryRanking {
  constructor(memories, { successors, links, surestFirst, constants }) {
    this.memories = memories;
    this.constants = constants.ranking;
    this.successors = new Map(successors);
    this.links = links;
    this.sureness = new Map(surestFirst.map((number, place) => [number, place]));
  }

  /** Return the hits, best first. A hit is {memory, via}; `via` is a match that it supersedes. */
  rank(matched, { isAllowed, currentOnly }) {
    const { memories } = this;
    const all = new MemoryScores(matched);
    const origins = currentOnly ? this.followSuccessors(all, isAllowed) : new Map();
    const scores = all.where((number) => {
      if (currentOnly && memories[number].standing !== "current") return false;
      return isAllowed(memories[number]) || origins.has(number);
    });
    this.linkBonuses(scores).forEach((bonus, number) => scores.add(number, bonus));
    const level = (number) => Math.round(scores.get(number) / this.constants.TIE);
    return [...scores.keys()]
      .sort((a, b) => level(b) - level(a) || this.sureness.get(a) - this.sureness.get(b))
      .map((number) => ({ memory: memories[number], via: origins.get(number) }));
  }

  /** Hand each superseded memory's score to the current ends of its chain; return whose each got. */
  followSuccessors(scores, isAllowed) {
    const origins = new Map();
    for (const [number, score] of scores.where((number) => this.successors.has(number))) {
      const old = this.memories[number];
      const chain = new Set([number]);
      for (const step of chain) this.successors.get(step)?.forEach((later) => chain.add(later));
      for (const end of [...chain].map((step) => this.memories[step])) {
        const passes = end.standing === "current" && (isAllowed(end) || isAllowed(old));
        if (passes && score > (scores.get(end.number) ?? 0)) {
          scores.set(end.number, score);
          origins.set(end.number, old);
        }
      }
    }
    return origins;
  }

  /** Two good hits that are linked vouch for each other. */
  linkBonuses(scores) {
    const { LINKED_AMONG, LINK_BONUS } = this.constants;
    const best = new Set(scores.ordered().slice(0, LINKED_AMONG));
    const bonuses = new MemoryScores();
    for (const [source, target] of this.links) {
      if (best.has(source) && best.has(target) && source !== target) {
        const bonus = LINK_BONUS * Math.min(scores.get(source), scores.get(target));
        bonuses.raise(source, bonus);
        bonuses.raise(target, bonus);
      }
    }
    return bonuses;
  }
}
