// From a question to terms that the index can look up: see search/relevance/question.py.
// A term is {label, phrases, weight, isBonus}. A memory gets the best of its phrases.
"use strict";

class MemoryQuestions {
  static MOST_TERMS = 64;

  constructor(index, data) {
    const { language } = data;
    Object.assign(this, { index, data, weights: data.weights });
    for (const name of ["grammar", "stop", "light", "recording"]) this[name] = new Set(language[name]);
    this.forms = new Map(Object.entries(language.forms));
    this.abbreviations = new Map(Object.entries(language.abbreviations));
    this.unspaced = new RegExp(language.unspaced, "gu");
    this.han = new RegExp(`[${language.han}]`, "gu");
    this.hiragana = new RegExp(`[${language.hiragana}]+`, "u");
  }

  /** Return the terms and the times. There are no terms when only a time is asked for. */
  parse(question) {
    const { spans, subject } = memoryTimes(question.normalize("NFKC"), this.data);
    const text = memoryWords.spelledOut(subject);
    const terms = this.unspacedTerms(text.match(this.unspaced) ?? []);
    const chunks = memoryWords.chunks(text.replace(this.unspaced, " ")).slice(0, MemoryQuestions.MOST_TERMS);
    const framesATime = (chunk) =>
      [this.stop, this.light, this.recording].some((words) => words.has(chunk.toLowerCase()));
    if (spans.length && !terms.length && chunks.every(framesATime)) return { terms: [], spans };
    const telling = chunks.filter((chunk) => this.isTelling(chunk));
    const asked = telling.length || terms.length ? telling : chunks;
    terms.push(...asked.flatMap((chunk) => this.chunkTerms(chunk)));
    chunks.slice(1).forEach((second, at) => {
      if (this.isTelling(chunks[at]) || this.isTelling(second)) {
        terms.push(this.bonus(`${chunks[at]} ${second}`.toLowerCase()));
      }
    });
    return { terms: this.merged(terms), spans };
  }

  isTelling(chunk) {
    // "IT" and "US" are names.
    return !this.grammar.has(chunk.toLowerCase()) || (chunk.length > 1 && chunk === chunk.toUpperCase());
  }

  bonus(phrase) {
    return { label: phrase, phrases: new Map([[phrase, 1]]), weight: this.weights.adjacent, isBonus: true };
  }

  /** Each term once, with more weight if it was repeated. */
  merged(terms) {
    const rank = (term) => (term.isBonus ? 0 : 100) + term.weight;
    const best = new Map(terms.toSorted((a, b) => rank(a) - rank(b)).map((term) => [term.label, term]));
    return [...best.values()].map((term) => {
      const times = terms.filter((other) => !other.isBonus && other.label === term.label).length;
      return { ...term, weight: term.weight * Math.min(times || 1, this.weights.repeats) };
    });
  }

  /** Hiragana mostly spells Japanese grammar, and so parts the words. */
  unspacedTerms(runs) {
    const cores = runs.flatMap((run) => run.split(this.hiragana)).filter(Boolean);
    const terms = (cores.length ? cores : runs).flatMap((core) => {
      const pairs = memoryWords.pairs(core);
      return pairs.map((pair) => {
        const isSingle = [...pair].length === 1;
        const phrases = new Map((pair.match(this.han) ?? []).map((han) => [han, 0.3]));
        phrases.set(isSingle ? `${pair}*` : pair, 1);
        const isWeak = isSingle || this.hiragana.test(pair[0]);
        return { label: pair, phrases, weight: pairs.length ** -0.6 * (isWeak ? 0.6 : 1) };
      });
    });
    const joins = cores.length ? runs.flatMap(memoryWords.pairs) : [];
    return [...terms, ...joins.filter((pair) => this.hiragana.test(pair)).map((pair) => this.bonus(pair))];
  }

  /** A word's term, or the terms of an identifier's parts and of the whole. */
  chunkTerms(chunk) {
    const pieces = chunk.split(/[-_./:]+/);
    const parts = pieces.flatMap(memoryWords.camelParts).map((part) => part.toLowerCase());
    if (parts.length === 1) return [this.wordTerm(parts[0])];
    const joined = parts.join("");
    const spellings = [pieces.join(" ").toLowerCase(), parts.join(" "), joined];
    const whole = { label: chunk, phrases: new Map(spellings.map((phrase) => [phrase, 1])), weight: 1 };
    const telling = parts.filter((part) => !this.grammar.has(part)).map((part) => this.wordTerm(part));
    if (!telling.length) return [whole];
    // A memory that writes "postgresql" for "PostgreSQL" has none of the parts alone.
    for (const { phrases } of telling) if (!phrases.has(joined)) phrases.set(joined, this.weights.prefix);
    return [{ ...whole, weight: this.weights.identifier, isBonus: true }, ...telling];
  }

  wordTerm(word) {
    const { index, weights } = this;
    const phrases = new Map();
    const add = (words, worth) => words.forEach((other) => phrases.set(other, worth));
    if (/^\p{L}{4,29}$/u.test(word) && !this.stop.has(word)) {
      const starts = [...word].map((_, end) => word.slice(0, end)).slice(5, -1);
      add([...index.knownWords(starts), ...index.wordsFrom(word, 6)], weights.prefix);
      if (word.length > 4 && !index.matches(word).size) {
        add(index.knownWords(MemoryQuestions.slips(word)), weights.typo);
      }
      for (const other of phrases.keys()) if (this.stop.has(other)) phrases.delete(other);
    }
    for (const form of [word.replace(/s$/, ""), word]) {
      add(this.abbreviations.get(form) ?? [], weights.abbreviation);
      add(this.forms.get(form) ?? [], weights.irregular);
    }
    phrases.set(word, 1);
    return { label: word, phrases, weight: this.light.has(word) ? weights.light : 1 };
  }

  /** The words one keystroke away. The first letter is seldom the wrong one. */
  static slips(word) {
    const slips = [word[1] + word[0] + word.slice(2)];
    for (let at = 1; at <= word.length; at++) {
      const [head, tail] = [word.slice(0, at), word.slice(at)];
      slips.push(head + tail.slice(1), head + tail.slice(1, 2) + tail.slice(0, 1) + tail.slice(2));
      for (const letter of "abcdefghijklmnopqrstuvwxyz") {
        slips.push(head + letter + tail, head + letter + tail.slice(1));
      }
    }
    return slips;
  }
}
