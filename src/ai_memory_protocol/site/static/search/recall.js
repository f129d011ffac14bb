// Answering a question as `memory recall --keywords-only` does: see search/retrieval.py.
"use strict";

class MemoryRecall {
  static COMPLETIONS_WHILE_TYPING = 20;
  static SHORTEST_FIELD_SEARCH = 3;

  /** `memories` are in the order of the index, which is newest first. */
  constructor(memories, data) {
    this.memories = memories;
    this.data = data;
    this.constants = data.constants;
  }

  /** This waits for the first question, so that it does not delay the page. */
  prepare() {
    if (this.index) return;
    const { memories, data } = this;
    this.index = new MemoryIndex(data);
    this.questions = new MemoryQuestions(this.index, data);
    this.keywords = new MemoryKeywords(this.index, data.constants);
    this.paths = new MemoryPaths(memories, data);
    this.names = new MemoryNames(memories, data);
    this.ranking = new MemoryRanking(memories, data);
  }

  /**
   * Return {hits, isWeak, isMatch}. `filters` is {isAllowed, currentOnly}. With `currentOnly`, a
   * superseded match gives way to its successor. `isMatch` tells the words to highlight.
   *
   * Where recall has no good answer, the site tries two things more: the last word as the start of
   * one, since the results follow each key, and the fields, such as a ticket or an owner.
   */
  find(question, filters) {
    this.prepare();
    const asked = this.questions.parse(question);
    let answer = this.retrieve(question, asked, filters);
    if (!answer.hits.length && this.completeLastWord(question, asked.terms)) {
      answer = this.retrieve(question, asked, filters);
    }
    if (answer.isWeak) {
      const hits = this.inFields(question, filters);
      if (hits.length) answer = { hits, isWeak: false };
    }
    return { ...answer, isMatch: MemoryRecall.matcher(asked.terms) };
  }

  retrieve(question, asked, filters) {
    const { isAllowed, currentOnly } = filters;
    const isInScope = (number) => {
      const memory = this.memories[number];
      if (!currentOnly) return isAllowed(memory);
      // A superseded memory is scored whatever the filters say, since its successor may pass them.
      return this.ranking.successors.has(number) || (memory.standing === "current" && isAllowed(memory));
    };
    let { scores, candidates, isStrong } = this.byWords(asked, isInScope);

    const citing = this.paths.worths(question).where(isInScope);
    const bestByWords = scores.best(1);
    citing.forEach((worth, number) => scores.add(number, worth * bestByWords));
    const named = this.names.numbers(question).filter((number) => isAllowed(this.memories[number]));
    const gain = this.constants.named.GAIN * scores.best(0.5);
    for (const number of named) scores.add(number, gain);

    const lifted = new Set([...citing.keys(), ...named]);
    if (lifted.size && lifted.size < scores.size) {
      // A memory that shares a piece of a path, such as "py", is no match for standing beside one.
      const others = this.strongest(this.byWords(asked, (number) => isInScope(number) && !lifted.has(number)));
      scores = scores.where((number) => lifted.has(number) || others.has(number));
    }
    const isWeak = !isStrong && !lifted.size;
    if (isWeak && scores.size) scores = new MemoryScores([...candidates, ...scores]);
    return { hits: this.ranking.rank(scores, filters), isWeak };
  }

  byWords(asked, isInScope) {
    const { terms, spans } = asked;
    if (!terms.length) return { ...this.inPeriods(spans, isInScope), candidates: new MemoryScores() };
    const match = this.keywords.match(asked, isInScope);
    // Nothing has the subject of "what did we ship last week", so its time is the nearest.
    if (!match.scores.size) return { ...match, scores: this.inPeriods(spans, isInScope).scores, isStrong: false };
    this.liftHitsWithoutWhen(match.scores);
    const hasHit = (span) =>
      [...this.keywords.within(span).keys(), ...this.index.matches(span.label).keys()].some((number) =>
        match.scores.has(number),
      );
    return spans.length && !spans.some(hasHit) ? { ...match, isStrong: false } : match;
  }

  /** Raise the good hits that have no `when` line, the more so the more of them have one. */
  liftHitsWithoutWhen(scores) {
    const { NO_WHEN_AMONG, NO_WHEN_BONUS } = this.constants.retrieval;
    const least = scores.get(scores.ordered().slice(0, NO_WHEN_AMONG).at(-1)) - this.constants.ranking.TIE;
    const best = [...scores.where((_, score) => score > least).keys()];
    const without = best.filter((number) => !this.memories[number].when);
    const bonus = NO_WHEN_BONUS * (1 - without.length / best.length);
    for (const number of without) scores.add(number, bonus * scores.get(number));
  }

  /** The memories that are a strong match, or nearly as good as one. */
  strongest({ scores, isStrong }) {
    const least = this.constants.retrieval.NEARLY_AS_GOOD * scores.best();
    return scores.where((_, score) => isStrong && score >= least);
  }

  /** Answer a question that has no subject with the memories of its time, the newest first. */
  inPeriods(spans, isInScope) {
    const scores = new MemoryScores();
    for (const span of spans) {
      const worths = this.keywords.within(span).where(isInScope);
      const best = worths.best();
      const newestFirst = [...worths.where((_, worth) => worth === best).keys()].sort((a, b) => a - b);
      newestFirst.forEach((number, at) => scores.add(number, 1 - at / (2 * newestFirst.length)));
    }
    if (scores.size) return { scores, isStrong: true };
    // The words themselves may be what a memory says, as in "the Today widget".
    for (const { label } of spans) {
      for (const number of this.index.matches(label).keys()) if (isInScope(number)) scores.add(number, 1);
    }
    return { scores, isStrong: false };
  }

  /** Let the last word stand for those that begin so, and return whether there are any. */
  completeLastWord(question, terms) {
    const last = question.toLowerCase().match(/\p{L}+$/u)?.[0];
    const term = terms.find(({ label }) => label === last);
    const words = term ? this.index.wordsFrom(last, MemoryRecall.COMPLETIONS_WHILE_TYPING) : [];
    for (const word of words) term.phrases.set(word, this.constants.question.PREFIX);
    return words.length > 0;
  }

  inFields(question, { isAllowed, currentOnly }) {
    const wanted = question.trim().toLowerCase();
    if (wanted.length < MemoryRecall.SHORTEST_FIELD_SEARCH) return [];
    return this.memories
      .filter((memory) => memory.fields.toLowerCase().includes(wanted) && isAllowed(memory))
      .filter((memory) => !currentOnly || memory.standing === "current")
      .map((memory) => ({ memory }));
  }

  static matcher(terms) {
    const phrases = terms.filter((term) => !term.isBonus).flatMap((term) => [...term.phrases.keys()]);
    const tokens = new Set(phrases.flatMap((phrase) => memoryWords.tokens(phrase)));
    const known = new Map();
    return (word) => {
      if (!known.has(word)) known.set(word, tokens.has(memoryWords.tokens(word)[0]));
      return known.get(word);
    };
  }
}
