// Finding memories by their words, type, status and tags.
"use strict";

class MemorySearch {
  static fold(text) {
    return text.normalize("NFKC").toLowerCase();
  }

  /** The words of a query. Text in double quotes is one word. */
  static words(query) {
    const found = MemorySearch.fold(query).matchAll(/"([^"]+)"|\S+/g);
    return [...found].map((match) => match[1] ?? match[0]);
  }

  constructor(memories) {
    const { fold } = MemorySearch;
    const newestFirst = (a, b) => (a.date < b.date) - (a.date > b.date);
    this.entries = memories.toSorted(newestFirst).map((memory) => ({
      memory,
      id: fold(memory.id),
      title: fold(memory.title),
      tags: memory.tags.map(fold),
      text: fold([memory.id, memory.title, ...memory.tags, memory.body, memory.fields].join("\n")),
    }));
  }

  /** The memories that hold every word and tag, best first. An ID finds its memory alone. */
  find({ q, status, tags }) {
    const id = MemorySearch.fold(q.trim());
    const named = this.entries.find((entry) => entry.id === id);
    if (named) return [named.memory];
    const words = MemorySearch.words(q);
    const wanted = tags.map(MemorySearch.fold);
    const hasStatus = (memory) =>
      status
        ? status === "any" || status === memory.status
        : memory.status !== "deprecated" && !memory.expired;
    return this.entries
      .filter((entry) => hasStatus(entry.memory) && wanted.every((tag) => entry.tags.includes(tag)))
      .filter((entry) => words.every((word) => entry.text.includes(word)))
      .map((entry) => [words.reduce((sum, word) => sum + this.weight(entry, word), 0), entry.memory])
      .sort((a, b) => b[0] - a[0])
      .map(([, memory]) => memory);
  }

  /** A word counts for more in the title, in a tag, and where a word of the text begins with it. */
  weight({ title, tags, text }, word) {
    const begins = (within) => within.startsWith(word) || within.includes(` ${word}`);
    const inTag = tags.some((tag) => tag.includes(`:${word}`));
    return 4 * begins(title) + title.includes(word) + 2 * inTag + 2 * begins(text);
  }
}
