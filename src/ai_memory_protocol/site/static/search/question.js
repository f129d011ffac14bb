// From a question to terms that the index can look up: see search/relevance/question.py.
// A term is {label, phrases, weight, isBonus}. A memory gets the best of its phrases.
"use strict";

class MemoryQuestions {
  constructor(index, data) {
    const { english, question, tokens } = data.constants;
    this.index = index;
    this.constants = question;
    this.times = new MemoryTimes(data);
    this.grammarWords = new Set(english.GRAMMAR_WORDS);
    this.stopWords = new Set(english.STOP_WORDS);
    this.lightWords = new Set(english.LIGHT_WORDS);
    this.recordingWords = new Set(english.RECORDING_WORDS);
    this.unspaced = memoryWords.pattern(tokens.UNSPACED, "g");
    this.han = memoryWords.pattern(`[${tokens.HAN}]`, "g");
    this.hiragana = memoryWords.pattern(`[${tokens.HIRAGANA}]+`);
    this.hiraganaAfterParticle = memoryWords.pattern(tokens.HIRAGANA_AFTER_PARTICLE, "g");
    this.japaneseGrammar = memoryWords.pattern(tokens.JAPANESE_GRAMMAR);
  }

  /** Return the terms and the spans of time. There are no terms when only a time is asked for. */
  parse(question) {
    const { MOST_TERMS, ADJACENT } = this.constants;
    const { spans, subject } = this.times.askedAbout(question.normalize("NFKC"));
    const text = memoryWords.spelledOut(subject);
    const terms = this.unspacedTerms(text.match(this.unspaced) ?? []);
    const chunks = memoryWords.chunks(text.replace(this.unspaced, " "));
    const asked = [...chunks, ...terms.filter((term) => !term.isBonus).map((term) => term.label)];
    if (spans.length && asked.every((chunk) => this.framesATime(chunk))) return { terms: [], spans };
    const telling = chunks.filter((chunk) => this.isTelling(chunk));
    const wanted = telling.length || terms.length ? telling : chunks;
    terms.push(...wanted.slice(0, MOST_TERMS).flatMap((chunk) => this.chunkTerms(chunk)));
    chunks.slice(1, MOST_TERMS).forEach((second, at) => {
      if (this.isTelling(chunks[at]) || this.isTelling(second)) {
        terms.push(MemoryQuestions.bonus(`${chunks[at]} ${second}`.toLowerCase(), ADJACENT));
      }
    });
    // The words themselves may be what a memory says, as in "the Today widget".
    terms.push(...spans.map(({ label }) => ({ ...MemoryQuestions.bonus(label, 1), label: `"${label}"` })));
    return { terms: this.merged(terms), spans };
  }

  isTelling(chunk) {
    // "IT" and "US" are names.
    return !this.grammarWords.has(chunk.toLowerCase()) || (chunk.length > 1 && chunk === chunk.toUpperCase());
  }

  framesATime(chunk) {
    return [this.stopWords, this.lightWords, this.recordingWords].some((words) => words.has(chunk.toLowerCase()));
  }

  static bonus(phrase, weight) {
    return { label: phrase, phrases: new Map([[phrase, 1]]), weight, isBonus: true };
  }

  /** Each term once, the heaviest first. Of two with one label, a bonus gives way. */
  merged(terms) {
    const inRisingOrder = terms.toSorted((a, b) => Boolean(b.isBonus) - Boolean(a.isBonus) || a.weight - b.weight);
    const byLabel = new Map(inRisingOrder.map((term) => [term.label, term]));
    return [...byLabel.values()].sort((a, b) => b.weight - a.weight).slice(0, 2 * this.constants.MOST_TERMS);
  }

  /** The parts of an unspaced run that carry its meaning. Hiragana mostly spells grammar. */
  cores(run) {
    const stretches = run.match(this.hiraganaAfterParticle) ?? [];
    const hiraganaWords = stretches.flatMap((stretch) => stretch.split(this.japaneseGrammar));
    return [...run.split(this.hiragana).filter(Boolean), ...hiraganaWords.filter((word) => word.length > 2)];
  }

  /** The pairs of characters that stand in for words. A word's pairs share its weight. */
  unspacedTerms(runs) {
    const { ONE_HAN, PAIRS_POWER, WEAK_PAIR, ADJACENT } = this.constants;
    const cores = runs.flatMap((run) => this.cores(run));
    const terms = (cores.length ? cores : runs).flatMap((core) => {
      const pairs = memoryWords.pairs(core);
      return pairs.map((pair) => {
        const isSingle = [...pair].length === 1;
        const phrases = new Map((pair.match(this.han) ?? []).map((han) => [han, ONE_HAN]));
        phrases.set(isSingle ? `${pair}*` : pair, 1);
        const isWeak = isSingle || this.hiragana.test(pair[0]);
        return { label: pair, phrases, weight: pairs.length ** -PAIRS_POWER * (isWeak ? WEAK_PAIR : 1) };
      });
    });
    const joins = cores.length ? runs.flatMap(memoryWords.pairs).filter((pair) => this.hiragana.test(pair)) : [];
    return [...terms, ...joins.map((pair) => MemoryQuestions.bonus(pair, ADJACENT))];
  }

  /** A word's term, or the terms of an identifier's parts and of the whole. */
  chunkTerms(chunk) {
    const { PREFIX, IDENTIFIER } = this.constants;
    const pieces = chunk.split(/[-_./:]+/);
    const parts = pieces.flatMap(memoryWords.camelParts).map((part) => part.toLowerCase());
    if (parts.length === 1) return [this.wordTerm(parts[0])];
    const joined = parts.join("");
    const spellings = [pieces.join(" ").toLowerCase(), parts.join(" "), joined];
    const whole = { label: chunk, phrases: new Map(spellings.map((phrase) => [phrase, 1])), weight: 1 };
    const telling = parts.filter((part) => !this.grammarWords.has(part)).map((part) => this.wordTerm(part));
    if (!telling.length) return [whole];
    // A memory that writes "postgresql" for "PostgreSQL" has none of the parts alone.
    for (const { phrases } of telling) if (!phrases.has(joined)) phrases.set(joined, PREFIX);
    return [{ ...whole, weight: IDENTIFIER, isBonus: true }, ...telling];
  }

  wordTerm(word) {
    const { RESPELT_LENGTHS, LIGHT } = this.constants;
    const isRespelt = /^\p{L}+$/u.test(word) && RESPELT_LENGTHS.includes(word.length) && !this.stopWords.has(word);
    const phrases = isRespelt ? this.otherSpellings(word) : new Map();
    phrases.set(word, 1);
    return { label: word, phrases, weight: this.lightWords.has(word) ? LIGHT : 1 };
  }

  /** The words that may stand for a word, each with its worth: its start, a longer one, a typo's. */
  otherSpellings(word) {
    const { LONG_WORD, COMPLETIONS, ENDINGS, PREFIX, TYPO } = this.constants;
    const { index } = this;
    const starts = [...word].map((_, end) => word.slice(0, end)).slice(LONG_WORD, -1);
    const related = [...index.knownWords(starts), ...index.wordsFrom(word, COMPLETIONS)];
    const spellings = new Map(related.map((other) => [other, PREFIX]));
    if (word.length >= LONG_WORD && !index.matches(word).size) {
      for (const other of index.knownWords(MemoryQuestions.slips(word))) spellings.set(other, TYPO);
    }
    const isInflection = (other) => ENDINGS.some((ending) => other === word + ending || word === other + ending);
    return new Map([...spellings].filter(([other]) => !isInflection(other) && !this.stopWords.has(other)));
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
