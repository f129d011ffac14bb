// Answering a question as `memory recall --keywords-only` does: see search/retrieval.py and
// search/relevance/ranking.py.
"use strict";

class MemoryRecall {
  static LINKED_AMONG = 20;
  static TIE = 1e-6;

  /** `memories` are in the order of the index, which is newest first. */
  constructor(memories, data) {
    Object.assign(this, { memories, data, weights: data.weights });
  }

  /** This waits for the first question, so that it does not delay the page. */
  prepare() {
    if (this.index) return;
    this.index = new MemoryIndex(this.data);
    this.questions = new MemoryQuestions(this.index, this.data);
    this.keywords = new MemoryKeywords(this.memories, this.index, this.data);
    this.byId = new Map(this.memories.map((memory) => [memory.id.toLowerCase(), memory]));
  }

  /**
   * Return {hits, isWeak, isMatch}. A hit is {memory, via}. With `currentOnly`, a superseded match
   * gives way to its successor, and is that hit's `via`. `isMatch` tells the words that matched.
   */
  find(question, { isAllowed, currentOnly }) {
    this.prepare();
    const { terms, spans } = this.questions.parse(question);
    const isInScope = (number) => {
      const memory = this.memories[number];
      if (!currentOnly) return isAllowed(memory);
      return memory.successors.length > 0 || (memory.standing === "current" && isAllowed(memory));
    };
    // An ID on its own finds only its memory.
    const isId = this.byId.has(question.trim().toLowerCase());
    let match = isId ? { scores: new Map() } : this.score(terms, spans, isInScope);
    if (!isId && !match.scores.size && this.completeLastWord(question, terms)) {
      match = this.score(terms, spans, isInScope);
    }
    const { scores } = match;
    const citing = this.liftCitations(scores, question, isInScope);
    const named = new Set([...citing, ...this.liftIds(scores, question, isAllowed)]);
    if (named.size && named.size < scores.size) {
      // Beside the memories that a path or ID names, sharing a piece such as "py" is not enough.
      const others = this.score(terms, spans, (number) => isInScope(number) && !named.has(number));
      const kept = new Set([...named, ...this.strongest(others)]);
      for (const number of scores.keys()) if (!kept.has(number)) scores.delete(number);
    }
    const inFields = this.liftFields(scores, question, isInScope);
    const isWeak = !match.isStrong && !named.size && !inFields.length;
    const hits = this.rank(scores, { isAllowed, currentOnly });
    return { hits: isWeak ? hits.slice(0, this.weights.nearest) : hits, isWeak, isMatch: this.matcher(terms) };
  }

  score(terms, spans, isInScope) {
    const times = spans.map((span) => this.within(span));
    if (!terms.length) return { scores: this.inTimes(times, isInScope), isStrong: true };
    const match = this.keywords.match(terms, times, isInScope);
    // Nothing has the subject of "what did we ship last week", so its time is the nearest.
    return match.scores.size ? match : { scores: this.inTimes(times, isInScope), isStrong: false };
  }

  /** The memories that are a strong match, or nearly as good as one. */
  strongest({ scores, isStrong }) {
    const least = this.weights.nearlyAsGood * MemoryKeywords.best(scores);
    return isStrong ? [...scores.keys()].filter((number) => scores.get(number) >= least) : [];
  }

  /** Score the memories of some times, the newest highest. */
  inTimes(times, isInScope) {
    const scores = new Map();
    for (const worths of times) {
      const best = MemoryKeywords.best(new Map([...worths].filter(([number]) => isInScope(number))));
      for (const [number, worth] of worths) {
        if (worth === best) MemoryKeywords.credit(scores, number, 1 - number / (2 * this.memories.length));
      }
    }
    return scores;
  }

  /** The memories that were written in a time or name a day in it, each with its worth. */
  within(span) {
    const worths = new Map();
    for (const [token, worth] of Object.entries(span)) {
      for (const number of this.index.matches(token).keys()) {
        worths.set(number, Math.max(worth, worths.get(number) ?? 0));
      }
    }
    return worths;
  }

  /** The results follow each key, so the last word may be only the start of one. */
  completeLastWord(question, terms) {
    const last = question.toLowerCase().match(/\p{L}+$/u)?.[0];
    const term = terms.find(({ label }) => label === last);
    const words = term ? this.index.wordsFrom(last, 20) : [];
    for (const word of words) term.phrases.set(word, this.weights.prefix);
    return words.length > 0;
  }

  /** Lift the memories that cite a path in the question, and return their numbers. */
  liftCitations(scores, question, isInScope) {
    const names = (question.match(/[\w@+./-]*[\w/]/g) ?? [])
      .filter((word) => /[/.]|\wfile$/.test(word))
      .map((word) => word.replace(/^\.\/|\/$/g, ""));
    if (!names.length) return [];
    const worth = (path, name) => {
      if (`/${path}`.endsWith(`/${name}`) || name.endsWith(`/${path}`)) return this.weights.citedFile;
      return `/${path}`.includes(`/${name}/`) ? this.weights.citedFolder : 0;
    };
    const best = MemoryKeywords.best(scores, 1);
    const lifted = [];
    for (const { number, paths } of this.memories) {
      const most = Math.max(0, ...paths.flatMap((path) => names.map((name) => worth(path, name))));
      if (most && isInScope(number)) {
        MemoryKeywords.credit(scores, number, most * best);
        lifted.push(number);
      }
    }
    return lifted;
  }

  /** Recall reads no fields, but a reader may look for a ticket or an owner. These come last. */
  liftFields(scores, question, isInScope) {
    const wanted = question.trim().toLowerCase();
    if (wanted.length < 3) return [];
    const found = this.memories.filter(
      ({ fields, number }) => fields.toLowerCase().includes(wanted) && isInScope(number),
    );
    for (const { number } of found) if (!scores.has(number)) scores.set(number, MemoryRecall.TIE);
    return found.map(({ number }) => number);
  }

  /** Put first the memories whose ID is in the question, and return their numbers. */
  liftIds(scores, question, isAllowed) {
    const found = question.toLowerCase().split(/\s+/).map((word) => this.byId.get(word));
    const numbers = found.filter((memory) => memory && isAllowed(memory)).map(({ number }) => number);
    const gain = 2 * MemoryKeywords.best(scores, 0.5);
    for (const number of numbers) MemoryKeywords.credit(scores, number, gain);
    return numbers;
  }

  rank(scores, { isAllowed, currentOnly }) {
    const origins = currentOnly ? this.followSuccessors(scores, isAllowed) : new Map();
    for (const number of scores.keys()) {
      const memory = this.memories[number];
      const isShown = !currentOnly || memory.standing === "current";
      if (!isShown || !(isAllowed(memory) || origins.has(number))) scores.delete(number);
    }
    this.addLinkBonuses(scores);
    const hits = [...scores].map(([number, score]) => ({
      memory: this.memories[number],
      via: origins.get(number),
      level: Math.round(score / MemoryRecall.TIE),
    }));
    const surer = (a, b) => b.confidence - a.confidence || a.number - b.number;
    return hits.sort((a, b) => b.level - a.level || surer(a.memory, b.memory));
  }

  /** Hand each superseded memory's score to the current ends of its chain; return whose each got. */
  followSuccessors(scores, isAllowed) {
    const origins = new Map();
    for (const [number, score] of [...scores]) {
      const old = this.memories[number];
      if (!old.successors.length) continue;
      const chain = new Set([old]);
      for (const memory of chain) memory.successors.forEach((successor) => chain.add(successor));
      for (const end of chain) {
        const passes = end !== old && end.standing === "current" && (isAllowed(end) || isAllowed(old));
        if (passes && score > (scores.get(end.number) ?? 0)) {
          scores.set(end.number, score);
          origins.set(end.number, old);
        }
      }
    }
    return origins;
  }

  /** Two good hits that are linked vouch for each other. */
  addLinkBonuses(scores) {
    const best = new Set(MemoryKeywords.ordered(scores).slice(0, MemoryRecall.LINKED_AMONG));
    const bonuses = new Map();
    for (const source of best) {
      for (const target of this.memories[source].linked) {
        if (!best.has(target) || target === source) continue;
        const bonus = this.weights.link * Math.min(scores.get(source), scores.get(target));
        for (const number of [source, target]) bonuses.set(number, Math.max(bonus, bonuses.get(number) ?? 0));
      }
    }
    bonuses.forEach((bonus, number) => MemoryKeywords.credit(scores, number, bonus));
  }

  matcher(terms) {
    const phrases = terms.filter((term) => !term.isBonus).flatMap((term) => [...term.phrases.keys()]);
    const tokens = new Set(phrases.flatMap((phrase) => memoryWords.tokens(phrase)));
    const known = new Map();
    return (word) => {
      if (!known.has(word)) known.set(word, tokens.has(memoryWords.tokens(word)[0]));
      return known.get(word);
    };
  }
}
