// Taking text apart as search/tokens.py and SQLite's tokenizer do.
"use strict";

const memoryWords = {
  /** A regular expression from a pattern of Python's, which may open with its flags. */
  pattern(python, flags = "") {
    const [, inlineFlags = "", rest] = python.match(/^(?:\(\?([a-z]+)\))?(.*)$/s);
    // The patterns have \w only within brackets. In Python it takes in every script.
    const source = rest.replaceAll("(?P<", "(?<").replaceAll("\\w", "\\p{L}\\p{N}_");
    return new RegExp(source, `u${flags}${inlineFlags.includes("i") ? "i" : ""}`);
  },

  /** Turn the names that hang on punctuation, C++, C#, F# and .NET, into words. */
  spelledOut(text) {
    return text
      .replace(/(?<![a-z\d])c\+\+/gi, "cpp ")
      .replace(/(?<![a-z\d])([cf])#(?![a-z\d])/gi, "$1sharp")
      .replace(/(?:\.NET|(?<!\S)\.net)(?![A-Za-z])/g, " dotnet");
  },

  /** The words, keeping user_id and src/auth/jwt.py in one piece. */
  chunks(text) {
    return text.match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:[-_./:]+[\p{L}\p{N}][\p{L}\p{N}\p{M}]*)*/gu) ?? [];
  },

  /** Split getHTTPUser into get, HTTP and User. */
  camelParts(word) {
    return word.split(/(?<=[a-z])(?=[A-Z])|(?<=\d)(?=[A-Z][a-z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/);
  },

  /** Each two neighbouring characters, which stand in for words in unspaced text. */
  pairs(run) {
    const letters = [...run];
    return letters.length > 1 ? letters.slice(1).map((letter, at) => letters[at] + letter) : [run];
  },

  /** The words of a text in lower case, with no accents on Latin letters. */
  folded(text) {
    const bare = text.toLowerCase().normalize("NFD").replace(/(?<=[a-z])[\u0300-\u036f]+/g, "");
    return bare.normalize("NFC").match(/[\p{L}\p{N}\p{M}\p{Co}]+/gu) ?? [];
  },

  /** The tokens that the index has for a text. */
  tokens(text) {
    return this.folded(text).map(memoryStem);
  },
};
