// Porter's stemmer (1980), in the variant that SQLite's FTS5 applies to the index.
// Other variants stem some words differently, and those words would find nothing.
"use strict";

const memoryStem = (() => {
  const rules = (text) => text.split(" ").map((rule) => rule.split(">"));
  const DOUBLE_SUFFIXES = rules(
    "ational>ate tional>tion enci>ence anci>ance izer>ize logi>log bli>ble alli>al entli>ent eli>e " +
      "ousli>ous ization>ize ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous " +
      "aliti>al iviti>ive biliti>ble",
  );
  const SUFFIXES = rules("icate>ic ative> alize>al iciti>ic ical>ic ful> ness>");
  const ENDINGS = rules(
    "al> ance> ence> er> ic> able> ible> ant> ement> ment> ent> ou> ism> ate> iti> ous> ive> ize>",
  );

  /** A word as "v" for each vowel and "c" for each consonant. After a consonant, y is a vowel. */
  function shape(word) {
    let result = "";
    for (const letter of word) {
      const isVowel = "aeiou".includes(letter) || (letter === "y" && result.endsWith("c"));
      // SQLite reads bytes, so a letter outside ASCII is more than one consonant.
      if (letter > "\x7f") result += "cc";
      else result += isVowel ? "v" : "c";
    }
    return result;
  }

  const measure = (stem) => shape(stem).split("vc").length - 1;
  const hasVowel = (stem) => shape(stem).includes("v");
  const endsShort = (stem) => shape(stem).endsWith("cvc") && !/[wxy]$/.test(stem);
  const hasSuffix = (word, suffix) => word.length > suffix.length && word.endsWith(suffix);

  function replaceSuffix(word, table, leastMeasure) {
    const [suffix, replacement] = table.find(([suffix]) => hasSuffix(word, suffix)) ?? [];
    if (!suffix) return word;
    const stem = word.slice(0, -suffix.length);
    return measure(stem) >= leastMeasure ? stem + replacement : word;
  }

  function singular(word) {
    if (hasSuffix(word, "sses") || hasSuffix(word, "ies")) return word.slice(0, -2);
    return word.replace(/(?<!s)s$/, "");
  }

  function withoutTense(word) {
    if (hasSuffix(word, "eed")) return measure(word.slice(0, -3)) ? word.slice(0, -1) : word;
    const stem = word.replace(/(?:ed|ing)$/, "");
    if (stem === word || !hasVowel(stem)) return word;
    if (/.(?:at|bl|iz)$/.test(stem)) return `${stem}e`;
    if (/([^aeioulsz\x80-\uffff])\1$/.test(stem)) return stem.slice(0, -1);
    return measure(stem) === 1 && endsShort(stem) ? `${stem}e` : stem;
  }

  function withoutEnding(word) {
    if (/[st]ion$/.test(word)) return measure(word.slice(0, -3)) > 1 ? word.slice(0, -3) : word;
    return replaceSuffix(word, ENDINGS, 2);
  }

  function tidied(word) {
    const stem = word.replace(/e$/, "");
    const size = measure(stem);
    const result = size > 1 || (size === 1 && !endsShort(stem)) ? stem : word;
    return result.endsWith("ll") && size > 1 ? result.slice(0, -1) : result;
  }

  return (token) => {
    if (token.length < 3 || token.length > 64) return token;
    let word = withoutTense(singular(token));
    if (word.endsWith("y") && hasVowel(word.slice(0, -1))) word = `${word.slice(0, -1)}i`;
    word = replaceSuffix(word, DOUBLE_SUFFIXES, 1);
    word = replaceSuffix(word, SUFFIXES, 1);
    return tidied(withoutEnding(word));
  };
})();
